package ballast.common.optim;

import ballast.common.geometry.MirrorMap;
import ballast.common.linalg.Kernels;
import ballast.common.objective.Batch;
import ballast.common.objective.Gradients;
import ballast.common.objective.Objective;
import ballast.common.objective.Run;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import ballast.common.settings.Settings;
import java.util.List;
import java.util.Map;

/** One pass of stochastic mirror descent with the iterates averaged, and no clipping or privacy. */
@Internal
public record MirrorDescent(
    Problem problem, MirrorMap map, long batchSize, double stepSize, @Override Theory theory)
    implements Schedule {
  private static final Key<Long> BATCH_SIZE = Key.whole("batch-size", 1, 10_000_000).orElse(1L);

  public static final Kind<Algorithm> KIND =
      new Kind<>(
          Algorithm.class,
          "mirror-descent",
          List.of(BATCH_SIZE, Scales.STEP_SIZE),
          settings -> problem -> plan(problem, settings));

  private static Schedule plan(Problem problem, Settings settings) {
    MirrorMap map = mapOf(problem);
    Scales scales = scales(problem, settings);
    long batchSize = settings.get(BATCH_SIZE);
    if (batchSize > problem.rows()) {
      throw BadInputException.about(
          "algorithm.batch-size",
          "one pass has no room for a batch larger than data.n; lower algorithm.batch-size");
    }
    double gradient =
        scales.lipschitz()
            * StrictMath.pow(scales.d(), 1 / map.dualExponent() - 1 / map.ballDualExponent());
    long steps = problem.rows() / batchSize;
    double reach = scales.radius() / Math.sqrt((map.p() - 1) * (double) steps);
    return new MirrorDescent(
        problem,
        map,
        batchSize,
        settings.find(Scales.STEP_SIZE).orElse(reach / gradient),
        Theory.ofRate(reach * gradient));
  }

  static MirrorMap mapOf(Problem problem) {
    return MirrorMap.of(problem.constraint(), problem.objective().parameterCount())
        .orElseThrow(
            () ->
                BadInputException.about(
                    "algorithm.kind",
                    "mirror descent takes its geometry from a ball; add constraint: {kind: l2-ball,"
                        + " radius: ...}, or l1-ball or lp-ball"));
  }

  static Scales scales(Problem problem, Settings settings) {
    return Scales.inDualNorm(problem, settings, mapOf(problem).ballDualExponent());
  }

  /** A step takes one power of each entry, and a projection on the L1 ball about eight. */
  static Demands demands(Problem problem, MirrorMap map) {
    double entryNanos = map.ballExponent() == 1 ? 300 : map.p() == 2 ? 5 : 60;
    return new Demands(100 + entryNanos * problem.objective().parameterCount(), 0, 1, false);
  }

  @Override
  public Demands demands() {
    return demands(problem, map);
  }

  @Override
  public Workload workload() {
    long steps = problem.rows() / batchSize;
    return new Workload(
        steps, (double) (steps * batchSize), Workload.Access.ONE_PASS, (double) batchSize);
  }

  @Override
  public Map<String, Double> facts() {
    return Map.of(
        "steps", (double) workload().steps(), "step_size", stepSize, "mirror_exponent", map.p());
  }

  @Override
  public Fit train(Training training) {
    Objective objective = problem.objective();
    Gradients gradients =
        objective.gradients(null, training.examples(), training.streams(), 1, training.workers());
    Lockstep lockstep =
        new Lockstep(
            objective.start(training.streams()),
            List.of(),
            Output.AVERAGE,
            workload().steps(),
            training.checkpoints());
    Run run = lockstep.base();
    double[] dual = new double[run.theta.length];
    Batch batch = new Batch(0);
    for (long step = 1; step <= problem.rows() / batchSize; step++) {
      batch.cover((step - 1) * batchSize, batchSize);
      gradients.sum(batch, lockstep.runsFor(batch));
      objective.addPenaltyGradient(run.theta, (double) batchSize, run.gradient);
      Kernels.ACTIVE.addScaled(-stepSize / (double) batchSize, run.gradient, dual, dual.length);
      map.project(dual, run.theta);
      lockstep.finishStep(step);
    }
    return lockstep.fits().get(0);
  }
}
