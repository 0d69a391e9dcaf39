package ballast.jobs.study;

import ballast.common.data.Population;
import ballast.common.measure.Cost;
import ballast.common.measure.Metric;
import ballast.common.measure.Simulation;
import ballast.common.privacy.Guarantee;
import ballast.common.settings.Internal;
import ballast.jobs.input.Encoding;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A cell that fits a saved MLlib pipeline on neighbouring datasets.
 *
 * @param encoding how a real table's columns became features; null for generated rows
 */
@Internal
public record PipelineExperiment(
    String address,
    Population population,
    @Nullable Encoding encoding,
    boolean classifies,
    int neighbours)
    implements Simulation {
  /** Predictions come back to the driver, so no more test rows than this are used. */
  public static final int MOST_TEST_ROWS = 10_000;

  private static final double SECONDS_PER_FIT = 1.5;

  @Override
  public Optional<Guarantee> guarantee() {
    return Optional.empty();
  }

  @Override
  public Map<String, Double> facts() {
    return Map.of();
  }

  @Override
  public long rows() {
    return population.shape().rows();
  }

  @Override
  public Cost cost() {
    return new Cost(
        0,
        SECONDS_PER_FIT * (2 + neighbours),
        100.0 * (double) (rows() + MOST_TEST_ROWS) * population.shape().dimension(),
        100 + 24.0 * neighbours,
        false);
  }

  @Override
  public Set<Metric> metrics() {
    Set<Metric> metrics =
        EnumSet.of(
            Metric.PREDICTION_DISTANCE,
            Metric.PREDICTION_FLOOR,
            Metric.LOSS_DISTANCE,
            Metric.TRAIN_RISK,
            Metric.POPULATION_RISK,
            Metric.GENERALIZATION_GAP);
    if (classifies) {
      metrics.add(Metric.PREDICTION_FLIPS);
    }
    return metrics;
  }
}
