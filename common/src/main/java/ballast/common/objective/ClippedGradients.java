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
  private final Clipping.Euclidean clipping;
  private final boolean isMultipleOfRow;
  private final @Nullable SparseCursor sparse;
  private final double[] single;
  private final double[] square = new double[1];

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
  }

  @Override
  boolean readsSparseRows() {
    return sparse != null;
  }

  @Override
  void addBatch(Batch batch, List<Run> runs) {
    if (sparse == null || runs.size() > 1) {
      addRows(batch, runs);
      return;
    }
    LinearModel model = (LinearModel) objective.model();
    for (long position = 0; position < batch.size(); position++) {
      int entries = sparse.moveTo(batch.row(position));
      double slope =
          clippedSlope(
              sparse.dot(entries, points[0]) + model.interceptOf(points[0]),
              sparse.label(),
              sparse.square(entries));
      model.addExample(slope, sparse, entries, runs.get(0).gradient);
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
