package ballast.common.measure;

import ballast.common.privacy.Guarantee;
import ballast.common.settings.Internal;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What one cell of a study computes, in numbered pieces that are pure functions of it and a seed.
 */
@Internal
public interface Simulation extends Serializable {
  /** What one fit spends, if it is private. */
  Optional<Guarantee> guarantee();

  /** The numbers that its algorithm settled on, by name. */
  Map<String, Double> facts();

  long rows();

  /** The cost of one piece. */
  Cost cost();

  /** The metrics that it reports. */
  Set<Metric> metrics();

  /** The steps at which they are reported as well as at the end. */
  default List<Long> checkpoints() {
    return List.of();
  }

  /** The order that theory predicts for each metric, up to a constant, where it predicts one. */
  default Map<Metric, Double> rates() {
    return Map.of();
  }

  /** Upper bounds on each metric's expectation, where a theorem's assumptions hold. */
  default Map<Metric, Double> bounds() {
    return Map.of();
  }
}
