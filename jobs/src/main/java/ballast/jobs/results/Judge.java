package ballast.jobs.results;

import static java.util.Objects.requireNonNull;

import ballast.common.audit.Finding;
import ballast.common.audit.Power;
import ballast.common.measure.Metric;
import ballast.jobs.io.Messages;
import ballast.jobs.study.Cell;
import ballast.jobs.study.Check;
import ballast.jobs.study.Line;
import ballast.jobs.study.Study;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Applies a study's checks to summaries as they are computed. */
final class Judge {
  private final List<Check> checks;
  private final List<String> varying;
  private final Map<String, Cell> cells = new HashMap<>();
  private final List<Verdict> verdicts = new ArrayList<>();

  Judge(Study study, List<String> varying) {
    this.checks = study.checks();
    this.varying = varying;
    study.cells().forEach(cell -> cells.put(cell.id(), cell));
  }

  /** Judges a cell's summaries, or those of its contrast along an axis. */
  void judge(String id, Optional<String> axis, Map<Metric, Summary> summaries) {
    Cell cell = cells.get(id);
    for (Check check : checks) {
      if (cell != null
          && check.slope().isEmpty()
          && check.contrast().equals(axis)
          && check.appliesTo(cell)) {
        if (check.bounded() && summaries.containsKey(check.metric())) {
          judgeBound(check, cell, requireNonNull(summaries.get(check.metric())));
          continue;
        }
        String subject =
            check.statistic() + " " + axis.map(name -> "change along " + name + " in ").orElse("");
        record(
            check,
            cell,
            subject,
            varying,
            Optional.ofNullable(summaries.get(check.metric()))
                .map(
                    summary ->
                        new Estimate(
                            summary.statistic(check.statistic()),
                            summary.statistic("se"),
                            summary.diverged())));
      }
    }
  }

  /**
   * A bound is on an expectation, so a mean gets its sampling error. A max holds each replica to
   * its own.
   */
  private void judgeBound(Check check, Cell cell, Summary summary) {
    double value = summary.statistic(check.statistic());
    double se = summary.statistic("se");
    boolean isMean = check.statistic().equals("mean");
    double excess =
        isMean
            ? value - (Double.isNaN(se) ? 0 : Check.STANDARD_ERRORS * se) - summary.bound()
            : summary.largestExcess();
    boolean passed = summary.diverged() == 0 && excess <= 0;
    String outcome =
        "is "
            + Messages.number(value, 6)
            + (passed ? ", within " : ", beyond ")
            + (isMean
                ? "its bound of " + Messages.number(summary.bound(), 6)
                : "its replica's own bound");
    if (summary.diverged() > 0) {
      outcome = unusable(summary.diverged());
    } else if (Double.isNaN(summary.bound())) {
      outcome = "has no bound, since no theorem's assumptions hold there";
    }
    verdicts.add(
        new Verdict(
            cell.id(),
            check.metric().column(),
            check.statistic(),
            Double.isNaN(value) ? null : value,
            passed,
            check.statistic()
                + " "
                + check.metric().column()
                + place(cell, varying)
                + " "
                + outcome));
  }

  private static String unusable(long diverged) {
    return "is not usable, since " + Messages.count(diverged, "replica") + " diverged";
  }

  void judge(Line line, Map<Metric, Slope> slopes) {
    List<Cell> along =
        line.cells().values().stream().map(id -> requireNonNull(cells.get(id))).toList();
    List<String> shared =
        varying.stream()
            .filter(
                path ->
                    along.stream()
                            .map(cell -> String.valueOf(cell.settings().get(path)))
                            .distinct()
                            .count()
                        == 1)
            .toList();
    for (Check check : checks) {
      if (check.slope().equals(Optional.of(line.axis()))
          && along.stream().allMatch(check::appliesTo)) {
        record(
            check,
            along.get(0),
            "slope along " + line.axis() + " of ",
            shared,
            Optional.ofNullable(slopes.get(check.metric()))
                .map(slope -> new Estimate(slope.value(), slope.se(), slope.diverged())));
      }
    }
  }

  /** Every audit is a check of its cell's claim. */
  void judge(String id, Finding finding) {
    Cell cell = cells.get(id);
    if (cell == null) {
      return;
    }
    boolean byGaussian = finding.flagged() && !finding.refutesEpsilon();
    double bound =
        byGaussian
            ? finding.gaussian().orElseThrow().epsilonLowerBound()
            : finding.epsilonLowerBound();
    Metric metric = byGaussian ? Metric.GAUSSIAN_EPSILON_LOWER_BOUND : Metric.EPSILON_LOWER_BOUND;
    verdicts.add(
        new Verdict(
            id,
            metric.column(),
            "audit",
            bound,
            !finding.flagged(),
            metric.column()
                + place(cell, varying)
                + " is "
                + Messages.number(bound, 4)
                + (finding.flagged() ? ", which refutes" : ", within")
                + " the claimed "
                + Messages.roundedUp(finding.claim().epsilon(), 4)
                + (finding.flagged() ? "" : "; " + describe(finding.power()))));
  }

  private static String describe(Power power) {
    return Double.isNaN(power.epsilon())
        ? "an audit this small could flag nothing, so raise audit.runs or audit.canaries"
        : "the audit would probably have flagged a true epsilon of "
            + Messages.roundedUp(power.epsilon(), 3)
            + (power.noiseShare() > 0
                ? ", or noise cut to " + Messages.number(power.noiseShare(), 2) + " of its size"
                : "");
  }

  private static String place(Cell cell, List<String> settings) {
    return settings.isEmpty() ? "" : " at " + Manifest.describe(cell.settings(), settings);
  }

  List<Verdict> verdicts() {
    return verdicts;
  }

  private record Estimate(double value, double se, long diverged) {}

  private void record(
      Check check, Cell cell, String subject, List<String> settings, Optional<Estimate> measured) {
    Estimate estimate = measured.orElse(new Estimate(Double.NaN, Double.NaN, 0));
    boolean passed = estimate.diverged() == 0 && check.accepts(estimate.value(), estimate.se());
    String outcome =
        "is "
            + Messages.number(estimate.value(), 6)
            + (passed ? ", " : ", not ")
            + check.requirement(estimate.se());
    if (measured.isEmpty()) {
      outcome = "was not measured";
    } else if (estimate.diverged() > 0) {
      outcome = unusable(estimate.diverged());
    }

    verdicts.add(
        new Verdict(
            cell.id(),
            check.metric().column(),
            check.slope().isPresent() ? "slope" : check.statistic(),
            Double.isNaN(estimate.value()) ? null : estimate.value(),
            passed,
            subject + check.metric().column() + place(cell, settings) + " " + outcome));
  }
}
