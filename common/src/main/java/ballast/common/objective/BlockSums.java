package ballast.common.objective;

import ballast.common.data.Examples;
import ballast.common.data.Replacement;
import ballast.common.linalg.Kernels;
import ballast.common.random.Streams;
import ballast.common.settings.Internal;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sums a large batch in blocks that depend on its size alone, and adds them in order, so that the
 * bits are the same wherever the blocks are computed.
 */
@Internal
public final class BlockSums {
  /** About 10 ms of work. */
  private static final long VALUES_PER_BLOCK = 1 << 22;

  private static final int MOST_BLOCKS = 1024;

  /** The blocks' results are all held at once. */
  private static final int MOST_RESULT_VALUES = 1 << 22;

  private final Objective objective;
  private final @Nullable Clipping clipping;
  private final Examples examples;
  private final Streams streams;
  private final Workers workers;

  BlockSums(
      Objective objective,
      @Nullable Clipping clipping,
      Examples examples,
      Streams streams,
      Workers workers) {
    // The caller adds the parameter noise, which all blocks share.
    this.objective =
        new Objective(
            objective.shape(),
            objective.model(),
            objective.loss(),
            objective.attack(),
            new Injection(0, objective.injection().inputSd(), objective.injection().law()),
            objective.penalty());
    this.clipping = clipping;
    this.examples = examples;
    this.streams = streams;
    this.workers = workers;
  }

  /** How many blocks a batch is cut into. */
  public static int count(double rows, int width) {
    return rows * width < 2 * VALUES_PER_BLOCK
        ? 1
        : (int)
            Math.max(
                1,
                Math.min(
                    Math.min(rows, rows * width / VALUES_PER_BLOCK),
                    Math.min(MOST_BLOCKS, MOST_RESULT_VALUES / width)));
  }

  /**
   * Adds the batch's gradients to the runs', unless it is small enough to be summed where it is.
   */
  boolean tryAdding(Batch batch, long number, List<Run> runs, double[][] points) {
    if (examples instanceof ShardedExamples shards) {
      if (batch.isRange()
          && batch.size() < ShardedExamples.LARGE_BATCH
          && !batch.coversAll(examples)) {
        return false;
      }
      for (int k = 0; k < runs.size(); k++) {
        double[] sum =
            shards.sum(
                batch,
                points[k].length,
                shardTask(objective, clipping, streams, number, points[k]));
        Kernels.ACTIVE.addScaled(1, sum, runs.get(k).gradient, sum.length);
      }
      return true;
    }
    int count = count((double) batch.size(), points[0].length);
    if (count > 1) {
      add(batch, number, count, runs, points);
    }
    return count > 1;
  }

  private static ShardedExamples.Task shardTask(
      Objective objective,
      @Nullable Clipping clipping,
      Streams streams,
      long number,
      double[] theta) {
    return (shard, rows, index) -> {
      Run run = new Run(theta);
      objective
          .unsplitGradients(clipping, shard, streams.child(number).child(index), 1)
          .sum(rows, List.of(run));
      return run.gradient;
    };
  }

  private void add(Batch batch, long number, int count, List<Run> runs, double[][] points) {
    for (int k = 0; k < runs.size(); k++) {
      Run run = runs.get(k);
      List<Workers.Block> blocks = new ArrayList<>();
      for (int b = 0; b < count; b++) {
        Batch part = batch.part(batch.size() * b / count, batch.size() * (b + 1) / count);
        // Clipped gradients key their draws by batch and row, and must not see where a block
        // starts.
        Streams own = clipping == null ? streams.child(number * MOST_BLOCKS + b) : streams;
        blocks.add(
            new Part(
                objective,
                clipping,
                examples,
                own,
                number,
                part,
                new Site(points[k], run.replacement)));
      }
      for (double[] sum : workers.sums(blocks)) {
        Kernels.ACTIVE.addScaled(1, sum, run.gradient, sum.length);
      }
    }
  }

  /** Where a block is differentiated. A class, since a record should not hold an array. */
  private static final class Site implements Serializable {
    private static final long serialVersionUID = 1;

    final double[] theta;
    final Replacement replacement;

    Site(double[] theta, Replacement replacement) {
      this.theta = theta;
      this.replacement = replacement;
    }
  }

  private record Part(
      Objective objective,
      @Nullable Clipping clipping,
      Examples examples,
      Streams streams,
      long number,
      Batch rows,
      Site at)
      implements Workers.Block {
    @Override
    public double[] sum() {
      Run run = new Run(at.theta, at.replacement);
      Gradients gradients = objective.unsplitGradients(clipping, examples, streams, 1);
      gradients.batches = number - 1;
      gradients.sum(rows, List.of(run));
      return run.gradient;
    }
  }
}
