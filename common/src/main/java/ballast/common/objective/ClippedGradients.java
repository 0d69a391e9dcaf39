package ballast.common.objective;

import ballast.common.data.Examples;
import ballast.common.data.SparseCursor;
import ballast.common.linalg.Kernels;
import ballast.common.loss.MarginLoss;
import ballast.common.model.LinearModel;
import ballast.common.random.Streams;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts each example's gradient to a Euclidean length. */
final class ClippedGradients extends BoundedGradients {
  /**
   * Sparse rows are taken in groups, so that one row's cache miss or exponential need not wait for
   * another's.
   */
  private static final int GROUP = 64;

  private final Clipping.Euclidean clipping;
  private final boolean isMultipleOfRow;
  private final @Nullable SparseCursor sparse;
  private final double[] single;
  private final double[] square = new double[1];
  private final double[] slopes;
  private final double[] squares;
  private final double[] labels;

  ClippedGradients(
      Objective objective,
      Clipping.Euclidean clipping,
      Examples examples,
      Streams streams,
      int maxRuns) {
    super(objective, examples, streams, maxRuns);
    this.clipping = clipping;
    isMultipleOfRow = objective.gradientIsMultipleOfRow();
    sparse = objective.keepsRowsSparse() ? sparseRowsOfAFit(examples) : null;
    single = new double[isMultipleOfRow ? 0 : objective.parameterCount()];
    slopes = new double[sparse == null ? 0 : GROUP];
    squares = slopes.clone();
    labels = slopes.clone();
  }

  @Override
  boolean readsSparseRows() {
    return sparse != null;
  }

  @Override
  void addBatch(Batch batch, List<Run> runs) {
    if (sparse == null || runs.size() > 1 || replacesRows(runs)) {
      addRows(batch, runs);
      return;
    }
    for (long first = 0; first < batch.size(); first += GROUP) {
      addGroup(
          sparse, batch, first, (int) Math.min(GROUP, batch.size() - first), runs.get(0).gradient);
    }
  }

  private void addGroup(SparseCursor rows, Batch batch, long first, int count, double[] gradient) {
    LinearModel model = (LinearModel) objective.model();
    for (int i = 0; i < count; i++) {
      rows.dotAndSquare(rows.moveTo(batch.row(first + i)), points[0], slopes, squares, i);
      labels[i] = rows.label();
    }
    double intercept = model.interceptOf(points[0]);
    for (int i = 0; i < count; i++) {
      slopes[i] = clippedSlope(slopes[i] + intercept, labels[i], squares[i]);
    }
    for (int i = 0; i < count; i++) {
      model.addExample(slopes[i], rows, rows.moveTo(batch.row(first + i)), gradient);
    }
  }

  @Override
  void addExample(int k, double[] x, double y, double[] gradient) {
    if (isMultipleOfRow) {
      addMultipleOfRow(points[k], x, y, gradient);
      return;
    }
    double length = differentiate(points[k], x, y, single);
    Kernels.ACTIVE.addScaled(
        Math.min(1, clipping.gradient() / length), single, gradient, single.length);
  }

  private void addMultipleOfRow(double[] theta, double[] x, double y, double[] gradient) {
    LinearModel model = (LinearModel) objective.model();
    double margin =
        Kernels.ACTIVE.dotAndSquare(theta, x, x.length, square) + model.interceptOf(theta);
    double slope = clippedSlope(margin, y, square[0]);
    if (slope != 0) {
      model.addExample(slope, x, gradient);
    }
  }

  /** Clamping the slope continues the loss by its tangents, so it stays convex and as smooth. */
  private double clippedSlope(double margin, double y, double featuresSquared) {
    double lengthSquared = ((LinearModel) objective.model()).lengthSquared(featuresSquared);
    double limit = clipping.gradient() / Math.sqrt(lengthSquared);
    double slope =
        Math.max(
            -limit,
            Math.min(
                limit, clipping.slope((MarginLoss) objective.loss(), margin, y, lengthSquared)));
    return limit > 0 && !Double.isNaN(slope) && !Double.isNaN(y) ? slope : 0;
  }
}
