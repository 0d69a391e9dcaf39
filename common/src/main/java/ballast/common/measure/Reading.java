package ballast.common.measure;

import ballast.common.settings.Internal;
import java.util.Map;

/**
 * The metrics of one replica at one moment of its training.
 *
 * @param values empty if the replica had diverged by then
 * @param bounds on some metrics' expectations, with constants from this replica's own rows
 */
@Internal
public record Reading(boolean diverged, Map<Metric, Double> values, Map<Metric, Double> bounds) {
  public static final Reading DIVERGED = new Reading(true, Map.of(), Map.of());

  public Reading {
    values = Map.copyOf(values);
    bounds = Map.copyOf(bounds);
  }
}
