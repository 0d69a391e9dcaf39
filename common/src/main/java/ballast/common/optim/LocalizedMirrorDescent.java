package ballast.common.optim;

import ballast.common.geometry.MirrorMap;
import ballast.common.linalg.Kernels;
import ballast.common.objective.Batch;
import ballast.common.objective.Gradients;
import ballast.common.objective.Objective;
import ballast.common.objective.Run;
import ballast.common.privacy.Accountant;
import ballast.common.privacy.Calibration;
import ballast.common.privacy.Guarantee;
import ballast.common.privacy.PrivacyEvent;
import ballast.common.random.NoiseSource;
import ballast.common.settings.Internal;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import ballast.common.settings.Settings;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Private mirror descent for losses that need not be smooth (Asi, Feldman, Koren and Talwar 2021).
 * Each phase takes noisy steps on Poisson batches of its own rows, pulled towards where it began.
 * Gradients are clipped in Euclidean length, since the noise is Gaussian whatever the ball.
 */
@Internal
public record LocalizedMirrorDescent(
    Problem problem,
    MirrorMap map,
    NoisySums sums,
    List<Stage> stages,
    Guarantee priced,
    @Override Theory theory)
    implements Schedule {

  /** One phase. */
  public record Stage(
      long firstRow, long rows, long steps, PrivacyEvent.SampledGaussian step, double strength)
      implements Serializable {
    double batchSize() {
      return step.rate() * (double) rows;
    }
  }

  private static final Key<Long> PHASES = Key.whole("phases", 1, 40).optional();

  public static final Kind<Algorithm> KIND =
      PrivateSetup.kind(
          "localized-mirror-descent",
          List.of(PHASES, Localisation.REGULARISATION, Scales.RADIUS, NoisySums.GRID),
          MirrorDescent::scales,
          LocalizedMirrorDescent::plan);

  public LocalizedMirrorDescent {
    stages = List.copyOf(stages);
  }

  private static Schedule plan(PrivateSetup setup) {
    Problem problem = setup.problem();
    Scales scales = setup.scales();
    MirrorMap map = MirrorDescent.mapOf(problem);
    int byDefault = (64 - Long.numberOfLeadingZeros(problem.rows() - 1) + 3) / 4;
    int phases =
        Math.toIntExact(setup.settings().find(PHASES).orElse((long) Math.max(1, byDefault)));
    if (problem.rows() >> phases == 0) {
      throw setup.tooFewRows(Math.scalb(1.0, phases));
    }
    double privateRows = setup.mu() * scales.n();
    double variance =
        1 / scales.n() + 4 * scales.d() * (map.dualExponent() - 1) / (privateRows * privateRows);
    double strength =
        setup
            .settings()
            .find(Localisation.REGULARISATION)
            .orElse(
                2 * scales.lipschitz() / scales.radius() * Math.sqrt(2 * (map.p() - 1) * variance));
    List<Stage> stages = new ArrayList<>();
    long next = 0;
    for (int i = 1; i <= phases; next += problem.rows() >> i, i++) {
      stages.add(stage(setup, next, problem.rows() >> i, Math.scalb(strength, 3 * (i - 1))));
    }
    PrivacyEvent event =
        new PrivacyEvent.Disjoint(
            stages.stream()
                .<PrivacyEvent>map(stage -> new PrivacyEvent.Repeated(stage.step, stage.steps))
                .toList());
    double rate =
        Math.sqrt(map.dualExponent() / scales.n())
            + map.dualExponent() * Math.sqrt(scales.d()) / privateRows;
    return new LocalizedMirrorDescent(
        problem,
        map,
        NoisySums.of(setup, euclideanClip(setup, map)),
        stages,
        setup.price(event),
        Theory.ofRate(scales.radius() * scales.lipschitz() * rate));
  }

  private static Stage stage(PrivateSetup setup, long firstRow, long rows, double strength) {
    double privateRows = setup.mu() * (double) rows;
    long steps =
        (long)
            Math.max(
                1,
                Math.ceil(
                    Math.min((double) rows, privateRows * privateRows / (4 * setup.scales().d()))));
    double rate = 1 / Math.sqrt((double) steps);
    double multiplier = Calibration.of(Accountant.PLD, setup.budget(), rate, steps).multiplier();
    return new Stage(
        firstRow,
        rows,
        steps,
        new PrivacyEvent.SampledGaussian(rate, multiplier, setup.budget().adjacency()),
        strength);
  }

  /**
   * The longest that a gradient within the dual norm's bound can be, unless its rows are shorter.
   */
  private static double euclideanClip(PrivateSetup setup, MirrorMap map) {
    double implied =
        setup.scales().lipschitz()
            * StrictMath.pow(setup.scales().d(), 0.5 - 1 / map.ballDualExponent());
    Settings settings = setup.settings();
    boolean isGiven =
        settings.find(Scales.CLIP).isPresent() || settings.find(Scales.ROW_NORM).isPresent();
    return isGiven ? implied : Math.min(implied, Scales.of(setup.problem(), settings).lipschitz());
  }

  @Override
  public Optional<Guarantee> guarantee() {
    return Optional.of(priced);
  }

  @Override
  public Workload workload() {
    return new Workload(
        stages.stream().mapToLong(Stage::steps).sum(),
        stages.stream().mapToDouble(stage -> (double) stage.steps * stage.batchSize()).sum(),
        Workload.Access.SAMPLED,
        stages.stream().mapToDouble(Stage::batchSize).max().orElseThrow());
  }

  @Override
  public Demands demands() {
    return MirrorDescent.demands(problem, map);
  }

  @Override
  public Map<String, Double> facts() {
    return Map.of(
        "phases",
        (double) stages.size(),
        "steps",
        (double) workload().steps(),
        "clip",
        sums.clip(),
        "mirror_exponent",
        map.p(),
        "regularisation",
        stages.get(0).strength,
        "first_noise_multiplier",
        stages.get(0).step.multiplier());
  }

  @Override
  public Fit train(Training training) {
    Objective objective = problem.objective();
    Gradients gradients = training.clippedGradients(objective, sums.clipping());
    NoiseSource noise = training.noise().get();
    Lockstep lockstep =
        new Lockstep(
            objective.start(training.streams()),
            List.of(),
            Output.LAST,
            workload().steps(),
            training.checkpoints());
    Run run = lockstep.base();
    double[] dual = new double[run.theta.length];
    Batch batch = new Batch(0);
    long done = 0;
    for (Stage stage : stages) {
      double[] centre = dual.clone();

      for (long t = 1; t <= stage.steps; t++) {
        batch.include(stage.firstRow, stage.rows, stage.step.rate(), noise);
        gradients.sum(batch, lockstep.runsFor(batch));
        sums.addTo(run.gradient, stage.step.multiplier(), noise);
        objective.addPenaltyGradient(run.theta, stage.batchSize(), run.gradient);
        // A proximal step of size 2/(λt) moves this share of the way to centre − gradient/λ.
        double share = 2.0 / (double) (t + 2);
        Kernels.ACTIVE.blend(1 - share, dual, share, centre, dual.length);
        Kernels.ACTIVE.addScaled(
            -share / (stage.strength * stage.batchSize()), run.gradient, dual, dual.length);
        map.project(dual, run.theta);
        lockstep.finishStep(++done);
      }
    }
    return lockstep.fits().get(0);
  }
}
