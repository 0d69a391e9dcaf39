package ballast.common.objective;

import ballast.common.data.Examples;
import ballast.common.linalg.Kernels;
import ballast.common.random.Streams;
import java.util.Arrays;
import java.util.List;

/**
 * On the hard instance rows differ only in their label, so a batch needs two gradients and a count.
 */
final class HardGradients extends Gradients {
  private final AttackedExample attacked;
  private final double[] zeros;
  private final double[] single;
  private final long[] oddRows;

  HardGradients(Objective objective, Examples examples, Streams streams, int maxRuns) {
    super(objective, examples, streams, maxRuns);
    attacked = new AttackedExample(objective, streams);
    zeros = new double[examples.dimension()];
    single = zeros.clone();
    oddRows = new long[maxRuns];
  }

  @Override
  void addBatch(Batch batch, List<Run> runs) {
    Arrays.fill(oddRows, 0);
    addRows(batch, runs);
    for (int k = 0; k < runs.size(); k++) {
      add(k, 0, batch.size() - oddRows[k], runs.get(k).gradient);
      add(k, 1, oddRows[k], runs.get(k).gradient);
    }
  }

  @Override
  void addExample(int k, double[] x, double y, double[] gradient) {
    oddRows[k] += y == 0 ? 0 : 1;
  }

  private void add(int k, double label, long count, double[] gradient) {
    if (count > 0) {
      Arrays.fill(single, 0);
      attacked.loss.addParameterGradient(
          points[k], attacked.of(points[k], zeros, label), label, single);
      Kernels.ACTIVE.addScaled((double) count, single, gradient, single.length);
    }
  }
}
