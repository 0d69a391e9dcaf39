package ballast.common.audit;

import static java.util.Objects.requireNonNull;

import ballast.common.data.Examples;
import ballast.common.data.Population;
import ballast.common.measure.Cost;
import ballast.common.objective.Objective;
import ballast.common.optim.Demands;
import ballast.common.optim.Fit;
import ballast.common.optim.Problem;
import ballast.common.optim.Schedule;
import ballast.common.optim.Training;
import ballast.common.optim.Workload;
import ballast.common.privacy.Adjacency;
import ballast.common.random.Streams;
import java.io.Serializable;
import java.util.List;

/** The algorithm under audit, and the rows among which its canaries hide. */
record Target(Population background, Problem problem, Schedule schedule) implements Serializable {
  /** What stands in for a number that is not finite, which is as visible as any other. */
  private static final double OUTLANDISH = 1e100;

  /** Each stream's replica number says what it is for. Scored runs count up from 0. */
  static final long BACKGROUND_STREAM = -1;

  static final long PILOT_STREAM = -2;

  Claim claim() {
    return Claim.of(schedule, requireNonNull(problem.budget()));
  }

  /** The clipping bound that the schedule reports, which is the natural length of a canary. */
  double clip() {
    return schedule.facts().getOrDefault("clip", 1.0);
  }

  /** The other rows, the same in every run. */
  Examples otherRows(long seed) {
    return background.sample(new Streams(seed, BACKGROUND_STREAM)).training();
  }

  /** The canary's one non-zero feature on a side. */
  double entry(boolean positive, double length) {
    return positive ? length : claim().adjacency() == Adjacency.ADD_REMOVE ? 0 : -length;
  }

  /**
   * An empty slot has no label, unless it is for a model on which a row of zeros has no gradient.
   */
  double label(boolean positive) {
    Objective objective = problem.objective();
    boolean zerosAreEmpty =
        schedule.fitsAModel()
            && objective.keepsRowsSparse()
            && objective.parameterCount() == objective.shape().dimension();
    return positive || zerosAreEmpty || claim().adjacency() == Adjacency.REPLACE_ONE
        ? 1
        : Double.NaN;
  }

  /** The real algorithm, with all of its randomness taken from the streams. */
  Fit run(Examples rows, Streams streams, List<Long> checkpoints) {
    return schedule.train(new Training(rows, streams, checkpoints));
  }

  /** A coordinate of an output as a finite number; 0 if the output is shorter. */
  static double visible(double[] output, int index) {
    double value = index < output.length ? output[index] : 0;
    return Double.isNaN(value)
        ? OUTLANDISH / 2
        : Math.max(-OUTLANDISH, Math.min(OUTLANDISH, value));
  }

  /** So many runs, roughly, with some memory besides each run's own. */
  Cost cost(double runs, double bytes, double resultBytes) {
    Workload work = schedule.workload();
    Demands demands = schedule.demands();
    double width = problem.objective().parameterCount();
    double nanos =
        1500
            + work.gradients() * demands.computedShare() * (30 + 0.6 * width)
            + (double) work.steps() * (150 + 6 * width + demands.stepNanos());
    return new Cost(
        runs * work.gradients(),
        runs * nanos / 1e9,
        bytes + 200 * width + demands.bytes() + (double) background.sampleBytes(),
        resultBytes,
        false);
  }
}
