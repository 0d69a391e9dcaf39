package ballast.jobs.results;

import static java.util.Objects.requireNonNull;

import ballast.common.audit.Audit;
import ballast.common.audit.Claim;
import ballast.common.audit.Counts;
import ballast.common.audit.Finding;
import ballast.common.audit.Tally;
import ballast.common.measure.Metric;
import ballast.common.settings.Words;
import ballast.jobs.results.Manifest.StoredCell;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Rebuilds an audit's tables from the work log. All cells of the directory share the stated chance
 * of a false alarm, so adding cells lowers each one's bounds a little.
 */
record AuditPublisher(TableSet tables, Manifest manifest, WorkLog work, Judge judge) {
  private static final List<List<Column>> AUDIT_COLUMNS =
      List.of(
          Column.of(
              Column.Type.DOUBLE, "epsilon", "epsilon_lower_bound", "gaussian_epsilon_lower_bound"),
          Column.of(Column.Type.BOOLEAN, "flagged"),
          Column.of(Column.Type.DOUBLE, "detectable_epsilon", "detectable_noise_share", "delta"),
          Column.of(Column.Type.STRING, "adjacency"),
          Column.of(Column.Type.DOUBLE, "confidence", "bound_confidence", "mu", "mu_lower_bound"),
          Column.of(
              Column.Type.LONG,
              "runs",
              "true_positives",
              "false_positives",
              "gaussian_true_positives",
              "gaussian_false_positives",
              "guesses",
              "correct_guesses",
              "canary_row"),
          Column.of(Column.Type.DOUBLE, "canary_length"));

  /** Writes the tables, and returns the manifest that describes them. */
  Manifest publish() throws IOException {
    tables.open(ResultTable.AUDITS, AUDIT_COLUMNS);
    tables.open(
        ResultTable.TRADEOFFS,
        List.of(
            Column.of(
                Column.Type.DOUBLE,
                "false_positive_rate",
                "false_negative_rate",
                "claimed_false_negative_rate",
                "gaussian_false_negative_rate")));
    tables.openSummary();
    tables.openSchedules();
    List<StoredCell> whole =
        manifest.cells().stream()
            .filter(cell -> work.finished(cell.id()) >= termsOf(cell).blocks())
            .toList();
    List<StoredCell> published = new ArrayList<>();
    for (StoredCell cell : whole) {
      Audit.Terms terms = termsOf(cell);
      Tally tally = terms.tally(whole.size());
      WorkLog.Replicas blocks = work.read(cell.id());
      for (long block = 0; block < terms.blocks(); block++) {
        tally.add(blocks.nextScores());
      }
      write(cell, tally.finding());
      published.add(cell.published(terms.blocks(), 0));
    }
    return manifest.completed(work, tables.finish(), published, judge.verdicts());
  }

  private static Audit.Terms termsOf(StoredCell cell) {
    return requireNonNull(cell.audit());
  }

  private void write(StoredCell cell, Finding finding) throws IOException {
    List<?> settings = tables.settingsOf(cell);
    tables.get(ResultTable.AUDITS).write(List.of(cell.id()), row(termsOf(cell), finding), settings);
    for (Finding.CurvePoint point : finding.curve()) {
      tables
          .get(ResultTable.TRADEOFFS)
          .write(
              List.of(
                  cell.id(),
                  point.falseAlarms(),
                  point.misses(),
                  point.claimedMisses(),
                  point.gaussianMisses()),
              settings);
    }
    Map<Metric, Summary> summaries = new EnumMap<>(Metric.class);
    summaries.put(Metric.EPSILON, Summary.of(finding.claim().epsilon()));
    summaries.put(Metric.EPSILON_LOWER_BOUND, Summary.of(finding.epsilonLowerBound()));
    finding
        .gaussian()
        .ifPresent(
            test ->
                summaries.put(
                    Metric.GAUSSIAN_EPSILON_LOWER_BOUND, Summary.of(test.epsilonLowerBound())));
    tables.writeSummaryAndSchedule(cell, summaries);
    judge.judge(cell.id(), finding);
    judge.judge(cell.id(), Optional.empty(), summaries);
  }

  private static List<?> row(Audit.Terms terms, Finding finding) {
    Claim claim = finding.claim();
    Optional<Finding.Gaussian> gaussian = finding.gaussian();
    Optional<Counts> repeated = Optional.of(finding.counts()).filter(counts -> terms.runs() > 1);
    Optional<Counts> guessed = Optional.of(finding.counts()).filter(counts -> terms.runs() == 1);
    return Arrays.asList(
        claim.epsilon(),
        finding.epsilonLowerBound(),
        gaussian.map(Finding.Gaussian::epsilonLowerBound).orElse(null),
        finding.flagged(),
        finding.power().epsilon(),
        finding.flagged() ? null : finding.power().noiseShare(),
        claim.delta(),
        Words.of(claim.adjacency()),
        terms.confidence(),
        1 - finding.alpha(),
        claim.mu(),
        gaussian.map(Finding.Gaussian::muLowerBound).orElse(null),
        terms.runs(),
        repeated.map(Counts::truePositives).orElse(null),
        repeated.map(Counts::falsePositives).orElse(null),
        gaussian.map(test -> test.counts().truePositives()).orElse(null),
        gaussian.map(test -> test.counts().falsePositives()).orElse(null),
        guessed.map(Counts::positives).orElse(null),
        guessed.map(Counts::truePositives).orElse(null),
        repeated.map(counts -> finding.canary().row()).orElse(null),
        finding.canary().length());
  }
}
