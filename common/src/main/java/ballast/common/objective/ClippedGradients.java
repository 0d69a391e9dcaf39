package ballast.common.objective;

import ballast.common.data.Examples;
import ballast.common.linalg.Kernels;
import ballast.common.loss.MarginLoss;
import ballast.common.model.LinearModel;
import ballast.common.random.Streams;
import java.util.List;

/** Cuts each example's gradient to a Euclidean length. */
final class ClippedGradients extends BoundedGradients {
  private final Clipping.Euclidean clipping;
  private final boolean isMultipleOfRow;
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
    single = new double[objective.parameterCount()];
  }

  @Override
  void addBatch(Batch batch, List<Run> runs) {
    addRows(batch, runs);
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

  /** Clamping the slope continues the loss by its tangents, so it stays convex and as smooth. */
  private void addMultipleOfRow(double[] theta, double[] x, double y, double[] gradient) {
    LinearModel model = (LinearModel) objective.model();
    double margin =
        Kernels.ACTIVE.dotAndSquare(theta, x, x.length, square) + model.interceptOf(theta);
    double lengthSquared = model.lengthSquared(square[0]);
    double limit = clipping.gradient() / Math.sqrt(lengthSquared);
    double slope =
        Math.max(
            -limit,
            Math.min(
                limit, clipping.slope((MarginLoss) objective.loss(), margin, y, lengthSquared)));
    if (limit > 0 && !Double.isNaN(slope) && !Double.isNaN(y)) {
      model.addExample(slope, x, gradient);
    }
  }
}
