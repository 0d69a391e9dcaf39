package ballast.jobs.study;

import static java.util.Objects.requireNonNull;

import ballast.common.loss.SquaredLoss;
import ballast.common.optim.Problem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a real fit takes where its user says nothing. Each value follows from public numbers alone.
 * Studies keep the algorithms' own defaults, which are those of the theory.
 */
final class FitDefaults {
  /** How far the best model may be from 0, for features within ±1. */
  private static final String RADIUS = "10";

  private static final double SAMPLING_RATE = 1.0 / 32;

  /** Larger batches would only cost time: their noise is negligible already. */
  private static final double LARGEST_BATCH = 1 << 17;

  /**
   * The squared loss curves eight times as much as the logistic one, and longer steps make it ring.
   */
  private static final double LONGEST_SQUARED_STEP = 0.3;

  /**
   * Too small to show in a coefficient, but without it a rare category of one class has no finite
   * one.
   */
  static final String LEAST_PENALTY = "penalty.l2=1e-10";

  /**
   * A gradient nears its bound only on a long row that is badly misjudged. Clipping those few costs
   * no calibration, and allows longer steps with less noise.
   */
  private static final double SHARE_OF_BOUND = 0.6;

  private FitDefaults() {}

  /** The constraint that an algorithm cannot do without. */
  static List<String> constraint(String algorithm) {
    String ball =
        algorithm.endsWith("frank-wolfe")
            ? "l1-ball"
            : algorithm.endsWith("mirror-descent") ? "l2-ball" : "";
    return ball.isEmpty()
        ? List.of()
        : List.of("constraint.kind=" + ball, "constraint.radius=" + RADIUS);
  }

  /** Algorithm keys that are known before any noise is calibrated. */
  static Map<String, Object> schedule(String algorithm, long rows, Set<String> given) {
    Map<String, Object> keys = new HashMap<>(Map.of("noise-grid", true));
    if (!given.contains("constraint.radius")) {
      keys.put("radius", RADIUS);
    }
    if (List.of("dp-sgd", "noisy-gd", "gd", "sgd").contains(algorithm)) {
      keys.putAll(
          Map.of("steps", 640, "momentum", 0.9, "output", "tail-average", "step-size", 0.1));
    }
    if (algorithm.equals("dp-sgd") && !given.contains("algorithm.batch-size")) {
      keys.put("sampling-rate", Math.min(SAMPLING_RATE, LARGEST_BATCH / (double) rows));
    }
    if (algorithm.equals("sgd")) {
      keys.putAll(Map.of("steps", 5000, "batch-size", 64, "step-size", 0.02));
    }
    return keys;
  }

  /**
   * The clipping bound and step size of dp-sgd and noisy-gd, from how strong a batch's signal is
   * against its noise. Clipping less removes bias from the probabilities, and is affordable once
   * noise is small.
   */
  static Map<String, Object> steps(
      Map<String, Double> facts, Problem problem, boolean clipIsGiven) {
    double signal =
        requireNonNull(facts.get("batch_size")) / requireNonNull(facts.get("noise_multiplier"));
    double unclipped = requireNonNull(facts.get("clip"));
    double affordable = Math.sqrt(signal / (6 * Math.sqrt(problem.objective().parameterCount())));
    double clip =
        clipIsGiven
            ? unclipped
            : Math.min(unclipped, Math.max(1, Math.min(affordable, SHARE_OF_BOUND * unclipped)));
    double stepSize = Math.min(6, signal / 200) / clip;
    return Map.of(
        "clip",
        clip,
        "step-size",
        problem.objective().loss() instanceof SquaredLoss
            ? Math.min(stepSize, LONGEST_SQUARED_STEP)
            : stepSize);
  }
}
