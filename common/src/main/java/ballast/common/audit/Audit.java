package ballast.common.audit;

import ballast.common.measure.Metric;
import ballast.common.measure.Simulation;
import ballast.common.optim.Schedule;
import ballast.common.privacy.Guarantee;
import ballast.common.settings.Internal;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;

/** A cell of the audit job. Its pieces are blocks of runs, which give {@link Scores}. */
@Internal
public sealed interface Audit extends Simulation permits OneRunAudit, RepeatedAudit {
  /**
   * All that it takes to turn stored scores into a finding.
   *
   * @param runs scored runs on each dataset, or 1 if a single run holds many canaries
   * @param blocks how many pieces there are
   */
  record Terms(Claim claim, long runs, long blocks, double confidence) {
    /** An empty tally, whose bounds may be wrong no more often than one of so many cells' share. */
    public Tally tally(int cells) {
      double alpha = (1 - confidence) / cells;
      return runs == 1 ? new OneRunTally(claim, alpha) : new RepeatedTally(claim, runs, alpha);
    }
  }

  Terms terms();

  Schedule schedule();

  @Override
  default Optional<Guarantee> guarantee() {
    return schedule().guarantee();
  }

  @Override
  default Map<String, Double> facts() {
    return schedule().facts();
  }

  /** Runs blocks by index, on one thread. */
  LongFunction<Scores> blocks(long seed);

  @Override
  default Set<Metric> metrics() {
    return terms().claim().mu() == null || terms().runs() == 1
        ? EnumSet.of(Metric.EPSILON, Metric.EPSILON_LOWER_BOUND)
        : EnumSet.of(
            Metric.EPSILON, Metric.EPSILON_LOWER_BOUND, Metric.GAUSSIAN_EPSILON_LOWER_BOUND);
  }
}
