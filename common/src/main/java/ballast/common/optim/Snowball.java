package ballast.common.optim;

import ballast.common.objective.Batch;
import ballast.common.objective.Clipping;
import ballast.common.objective.Gradients;
import ballast.common.objective.Run;
import ballast.common.privacy.GaussianPrivacy;
import ballast.common.privacy.Guarantee;
import ballast.common.privacy.PrivacyEvent;
import ballast.common.random.NoiseSource;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BiFunction;

/**
 * Snowball-SGD (Feldman, Koren and Talwar 2020): one pass with growing batches and little noise.
 * Steps that never move two points apart let all later noise hide a row, if only the last iterate
 * is released.
 */
@Internal
public final class Snowball implements Schedule {
  private static final long serialVersionUID = 1;

  /** How the step size is chosen. */
  enum Steps {
    /** Halving, after Jain, Nagaraj and Netrapalli, which removes a logarithm from the risk. */
    JNN,
    CONSTANT,
    STRONGLY_CONVEX
  }

  private static final Key<String> SCHEDULE = Key.choice("schedule", Steps.values()).orElse("jnn");
  private static final Key<String> POSITIONS = Key.names("positions").optional();
  private static final Key<Long> ROW = Key.whole("row", 1, Long.MAX_VALUE);
  private static final Key<Double> PERCENT =
      Key.number("percent", "from 0 to 100", value -> value >= 0 && value <= 100);

  public static final Kind<Algorithm> KIND =
      PrivateSetup.hiddenStateKind(
          "snowball-sgd",
          List.of(
              SCHEDULE, Scales.STEPS, Scales.STEP_SIZE, PrivateSetup.STRONG_CONVEXITY, POSITIONS),
          PrivateSetup.Kinks.SMOOTHED,
          Snowball::new);

  final SnowballStages plan;
  private final Problem problem;
  private final Clipping clipping;

  /** The noise on a mean gradient, which does not shrink as batches grow. */
  private final double sd;

  private final Guarantee guarantee;
  private final Theory theory;
  private final Map<String, Double> facts = new TreeMap<>();

  private Snowball(PrivateSetup setup) {
    Steps rule = setup.settings().get(SCHEDULE, Steps.class);
    problem = setup.problem();
    sd = setup.scales().lipschitz() / Math.sqrt(setup.scales().d());
    double ratio = setup.sensitivity() / sd;
    plan = longestPlan(setup, rule, ratio / setup.mu());
    double mu = plan.mu(ratio, OptionalLong.empty());
    guarantee = setup.price(new PrivacyEvent.Gaussian(mu));
    theory = rule == Steps.STRONGLY_CONVEX ? setup.stronglyConvexTheory() : setup.optimalTheory();

    SnowballStages.Stage first = plan.stages().get(0);
    clipping = setup.smoothClipping(first.stepSize());
    facts.putAll(
        Map.of(
            "steps",
            (double) plan.steps(),
            "rows_used",
            plan.rows(),
            "mu",
            mu,
            "clip",
            clipping.gradient(),
            "noise_sd",
            sd,
            "step_size",
            first.stepSize(),
            "first_batch_size",
            (double) first.batch(),
            "last_batch_size",
            workload().largestBatch()));
    List<String> positions = setup.settings().names(POSITIONS);
    for (String position : positions.isEmpty() ? List.of("0%", "50%", "100%") : positions) {
      long row = rowAt(position);
      facts.put(
          "epsilon_of_row_" + row,
          GaussianPrivacy.epsilon(plan.mu(ratio, OptionalLong.of(row - 1)), guarantee.delta()));
    }
  }

  private static SnowballStages longestPlan(PrivateSetup setup, Steps rule, double demand) {
    Scales scales = setup.scales();
    long rows = setup.problem().rows();
    BiFunction<Long, Long, SnowballStages> planOf =
        (steps, mostRows) -> {
          double count = (double) steps;
          double byDefault =
              rule == Steps.STRONGLY_CONVEX
                  ? 2 * StrictMath.log(Math.max(2, count)) / (setup.strongConvexity() * count)
                  : scales.radius() / (scales.lipschitz() * Math.sqrt(2 * count));
          // The cap applies to each step after halving, so here it only vets the user's value.
          double stepSize =
              setup.settings().find(Scales.STEP_SIZE).isPresent()
                  ? setup.contractiveStep(byDefault, 1)
                  : byDefault;
          return SnowballStages.build(
              steps, stepSize, setup.longestStep(), rule == Steps.JNN, demand, mostRows);
        };
    long steps =
        setup
            .settings()
            .find(Scales.STEPS)
            .orElseGet(
                () ->
                    SnowballStages.largest(
                        rows, candidate -> planOf.apply(candidate, rows).rows() <= (double) rows));
    SnowballStages plan = planOf.apply(steps, rows);
    if (plan.rows() > (double) rows) {
      throw setup.tooFewRows(Math.max(plan.rows(), (double) steps));
    }
    return plan;
  }

  /** A row counted from 1, or a percentage of the rows that are used. */
  private long rowAt(String position) {
    Optional<Long> row =
        position.endsWith("%")
            ? PERCENT
                .parse(position.substring(0, position.length() - 1))
                .map(percent -> Math.max(1, (long) Math.ceil(percent / 100 * plan.rows())))
            : ROW.parse(position);
    return row.orElseThrow(
        () ->
            BadInputException.about(
                "algorithm.positions",
                "algorithm.positions must list rows counted from 1, or percentages such as 50%"));
  }

  @Override
  public Optional<Guarantee> guarantee() {
    return Optional.of(guarantee);
  }

  @Override
  public Theory theory() {
    return theory;
  }

  @Override
  public Map<String, Double> facts() {
    return Collections.unmodifiableMap(facts);
  }

  @Override
  public boolean hidesIterates() {
    return true;
  }

  @Override
  public Workload workload() {
    return new Workload(
        plan.steps(),
        plan.rows(),
        Workload.Access.ONE_PASS,
        (double) plan.stages().get(plan.stages().size() - 1).batch());
  }

  @Override
  public Fit train(Training training) {
    Gradients gradients = training.clippedGradients(problem.objective(), clipping);
    NoiseSource noise = training.noise().get();
    Run run = new Run(problem.objective().start(training.streams()));
    List<Run> runs = List.of(run);
    Batch batch = new Batch(0);
    long next = 0;
    for (SnowballStages.Stage stage : plan.stages()) {
      double size = (double) stage.batch();
      double sdOfSum = Math.nextUp(sd * size);
      for (long step = 0; step < stage.steps(); step++, next += stage.batch()) {
        batch.cover(next, stage.batch());
        gradients.sum(batch, runs);
        noise.addGaussian(run.gradient, sdOfSum);
        gradients.step(run, stage.stepSize(), size);
        problem.constraint().project(run.theta);
      }
    }
    return Fit.of(run);
  }
}
