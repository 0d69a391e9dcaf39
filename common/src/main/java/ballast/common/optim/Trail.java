package ballast.common.optim;

import ballast.common.linalg.Kernels;
import ballast.common.objective.Run;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One run's way through its steps: what it needs to produce its output and its checkpoints. */
final class Trail {
  final Run run;

  /** How many first steps the average leaves out; all of them if the output is the last iterate. */
  private final long skipped;

  private final double[] total;
  private final List<Iterate> checkpoints = new ArrayList<>();
  private long steps;

  Trail(Run run, Output output, long plannedSteps) {
    this.run = run;
    this.skipped =
        output == Output.LAST ? Long.MAX_VALUE : output == Output.AVERAGE ? 0 : plannedSteps / 2;
    this.total = new double[output == Output.LAST ? 0 : run.theta.length];
  }

  /** Counts the run's present θ as the result of one more step. */
  void stepped() {
    steps++;
    if (steps > skipped) {
      Kernels.ACTIVE.addScaled(1, run.theta, total, total.length);
    }
  }

  void checkpoint() {
    checkpoints.add(current());
  }

  /** Continues from where another trail stands, with its history. */
  void takeOver(Trail other) {
    run.takeOver(other.run);
    System.arraycopy(other.total, 0, total, 0, total.length);
    checkpoints.addAll(other.checkpoints);
    steps = other.steps;
  }

  Fit fit() {
    return new Fit(current(), checkpoints);
  }

  private Iterate current() {
    double[] theta =
        steps <= skipped
            ? run.theta
            : Arrays.stream(total).map(sum -> sum / (double) (steps - skipped)).toArray();
    return new Iterate(theta, run.evaluations());
  }
}
