package ballast.common.measure;

import ballast.common.settings.Internal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What is measured on a replica. Stored results go by position, so new metrics go last. */
@Internal
public enum Metric {
  ARGUMENT_DISTANCE,
  LOSS_DISTANCE,
  TRAIN_RISK,
  POPULATION_RISK,
  GENERALIZATION_GAP,
  OPTIMIZATION_ERROR,
  EXCESS_RISK,
  GRADIENT_EVALUATIONS,
  EPSILON,
  EPSILON_LOWER_BOUND,
  GAUSSIAN_EPSILON_LOWER_BOUND,
  LARGEST_DISTANCE,
  STABILITY_GAP,
  TEST_LOSS_DISTANCE,
  SQUARED_GAP,
  MINIMIZER_GAP,
  SAMPLING_ERROR,
  ATTACK_ERROR,
  ATTACK_LOSS_ERROR,
  GRADIENT_RATIO_MEAN,
  GRADIENT_RATIO_SD,
  GRADIENT_RATIO_Q999,
  SECANT_SMOOTHNESS,
  REPLACEMENT_NORM,
  REPLACEMENT_LABEL,
  PREDICTION_DISTANCE,
  PREDICTION_FLOOR,
  PREDICTION_FLIPS,
  TRAIN_ACCURACY,
  TEST_ACCURACY,
  ROBUST_TRAIN_ACCURACY,
  ROBUST_TEST_ACCURACY,
  ROBUST_ACCURACY_GAP;

  /** All but those of a whole audit. */
  public static final List<Metric> OF_REPLICAS =
      Arrays.stream(values())
          .filter(metric -> metric != EPSILON_LOWER_BOUND && metric != GAUSSIAN_EPSILON_LOWER_BOUND)
          .toList();

  /** The name in tables and studies. */
  public String column() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static Optional<Metric> named(String column) {
    return Arrays.stream(values()).filter(metric -> metric.column().equals(column)).findFirst();
  }

  public static List<String> columns() {
    return Arrays.stream(values()).map(Metric::column).toList();
  }
}
