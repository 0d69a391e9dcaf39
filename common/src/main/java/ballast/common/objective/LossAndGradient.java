package ballast.common.objective;

import ballast.common.data.Examples;
import ballast.common.data.RowBlocks;
import ballast.common.random.Streams;
import ballast.common.settings.Internal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An objective's mean over all rows with its penalty, and its gradient, wherever the rows are held.
 */
@Internal
public final class LossAndGradient {
  private final Objective objective;
  private final Examples examples;
  private final Streams streams;
  private final @Nullable Gradients local;

  public LossAndGradient(Objective objective, Examples examples, Streams streams) {
    this.objective = objective;
    this.examples = examples;
    this.streams = streams;
    local =
        examples instanceof ShardedExamples
            ? null
            : objective.unsplitGradients(null, examples, streams, 1);
  }

  /** Returns the value at a run's θ, and leaves the gradient in the run. */
  public double at(Run run) {
    Batch all = Batch.all(examples);
    double total;
    if (local != null) {
      // A random attack must draw the same at every point, as it does for the value.
      Gradients gradients =
          objective.hasMarginPath()
              ? local
              : objective.unsplitGradients(null, examples, streams, 1);
      total = sum(objective, gradients, examples, streams, run);
    } else {
      double[] sums =
          ((ShardedExamples) examples)
              .sum(all, run.theta.length + 1, task(objective, streams, run.theta));
      System.arraycopy(sums, 0, run.gradient, 0, run.gradient.length);
      run.count(all.size());
      total = sums[run.theta.length];
    }
    double rows = (double) all.size();
    Arrays.setAll(run.gradient, j -> run.gradient[j] / rows);
    objective.addPenaltyGradient(run.theta, 1, run.gradient);
    return total / rows + objective.penaltyAt(run.theta);
  }

  private static ShardedExamples.Task task(Objective objective, Streams streams, double[] theta) {
    return (shard, rows, index) -> {
      Run run = new Run(theta);
      double loss =
          sum(objective, objective.unsplitGradients(null, shard, streams, 1), shard, streams, run);
      double[] sums = Arrays.copyOf(run.gradient, theta.length + 1);
      sums[theta.length] = loss;
      return sums;
    };
  }

  private static double sum(
      Objective objective, Gradients gradients, Examples rows, Streams streams, Run run) {
    gradients.sum(Batch.all(rows), List.of(run));
    return new Risk(objective, run.theta, streams, rows instanceof RowBlocks).on(rows)
        * (double) rows.size();
  }
}
