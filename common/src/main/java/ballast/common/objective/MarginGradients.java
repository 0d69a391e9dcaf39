package ballast.common.objective;

import ballast.common.attack.Threat;
import ballast.common.data.DenseExamples;
import ballast.common.data.Examples;
import ballast.common.data.SparseCursor;
import ballast.common.geometry.Norm;
import ballast.common.linalg.Kernels;
import ballast.common.loss.MarginLoss;
import ballast.common.model.LinearModel;
import ballast.common.random.Streams;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * For a linear model under the exact attack. With g the loss's slope at the shifted margin, an
 * example's gradient is g·(x, 1) + |g|·∇shift, so a batch needs only Σg·x, Σg and Σ|g|.
 */
final class MarginGradients extends Gradients {
  private final LinearModel model;
  private final MarginLoss loss;
  private final Threat threat;
  private final int numeric;
  private final boolean fusesSingleRows;
  private final @Nullable SparseCursor sparse;
  private final double[] shifts;
  private final double[] absoluteSlopes;
  private final double[] square = new double[1];
  private final Map<Run, ScreenedSquares> screens = new HashMap<>();
  private @Nullable TiledPass tiles;
  private long fullPasses;

  MarginGradients(Objective objective, Examples examples, Streams streams, int maxRuns) {
    super(objective, examples, streams, maxRuns);
    model = (LinearModel) objective.model();
    loss = (MarginLoss) objective.loss();
    threat = objective.attack().threat();
    numeric = objective.shape().numeric();
    sparse =
        maxRuns == 1 && objective.injection().inputSd() == 0 ? sparseRowsOfAFit(examples) : null;
    shifts = new double[maxRuns];
    absoluteSlopes = new double[maxRuns];
    boolean shiftGradientIsAlongWeights =
        threat.radius() == 0 || (threat.norm() == Norm.L2 && numeric == examples.dimension());
    fusesSingleRows =
        shiftGradientIsAlongWeights
            && objective.injection().equals(Injection.NONE)
            && objective.penalty().l1() == 0;
  }

  @Override
  void addBatch(Batch batch, List<Run> runs) {
    for (int k = 0; k < runs.size(); k++) {
      shifts[k] = threat.shift(points[k], numeric);
      absoluteSlopes[k] = 0;
    }
    if (examples instanceof DenseExamples && batch.coversAll(examples)) {
      addAllRows(runs);
    } else if (sparse != null) {
      addSparseRows(sparse, batch, runs.get(0).gradient);
    } else {
      addRows(batch, runs);
    }
    for (int k = 0; k < runs.size(); k++) {
      threat.addShiftGradient(points[k], numeric, absoluteSlopes[k], runs.get(k).gradient);
    }
  }

  @Override
  boolean readsSparseRows() {
    return sparse != null;
  }

  private void addSparseRows(SparseCursor rows, Batch batch, double[] gradient) {
    for (long position = 0; position < batch.size(); position++) {
      int entries = rows.moveTo(batch.row(position));
      double slope =
          loss.attackedSlope(
              rows.dot(entries, points[0]) + model.interceptOf(points[0]), rows.label(), shifts[0]);
      model.addExample(slope, rows, entries, gradient);
      absoluteSlopes[0] += Math.abs(slope);
    }
  }

  /** Switches to the Gram matrix once plain passes have cost as much as building it will. */
  private void addAllRows(List<Run> runs) {
    if (tiles == null) {
      tiles = new TiledPass(examples, model, loss, inputNoise, shifts.length);
    }
    boolean screening = fullPasses++ >= objective.parameterCount() && objective.hasGramPath();
    for (int k = 0; k < runs.size(); k++) {
      Run run = runs.get(k);
      if (screening && !screens.containsKey(run)) {
        screens.put(run, new ScreenedSquares(run.replacement.applyTo(examples), model));
      }
      ScreenedSquares screen = screens.get(run);
      if (screen != null && screen.paysOff()) {
        absoluteSlopes[k] = screen.sum(points[k], shifts[k], run.gradient);
      } else {
        tiles.enlist(k, run, points[k], shifts[k]);
      }
    }
    tiles.sum(absoluteSlopes);
  }

  @Override
  void addExample(int k, double[] x, double y, double[] gradient) {
    double slope = loss.attackedSlope(model.margin(points[k], x), y, shifts[k]);
    model.addExample(slope, x, gradient);
    absoluteSlopes[k] += Math.abs(slope);
  }

  @Override
  public void descend(Batch batch, double stepSize, List<Run> runs) {
    if (batch.size() != 1 || !fusesSingleRows) {
      super.descend(batch, stepSize, runs);
      return;
    }
    long row = batch.row(0);
    double[] x = cursor.moveTo(row);
    double y = cursor.label();
    for (int k = 0; k < runs.size(); k++) {
      Run run = runs.get(k);
      boolean replaced = run.replacedRow() == row;
      descendOnRow(
          run.theta,
          replaced ? run.replacement.features() : x,
          replaced ? run.replacement.label() : y,
          stepSize);
      run.evaluations++;
    }
  }

  /** The attack and the penalty only shrink the weights here, so a step writes θ once. */
  private void descendOnRow(double[] theta, double[] x, double y, double stepSize) {
    double radius = threat.radius();
    double margin =
        Kernels.ACTIVE.dotAndSquare(x, theta, x.length, square) + model.interceptOf(theta);
    double length = Math.sqrt(square[0]);
    double step = stepSize * loss.attackedSlope(margin, y, radius * length);
    double shrink = length == 0 ? 0 : Math.abs(step) * (radius / length);
    Kernels.ACTIVE.blend(
        1 - shrink - stepSize * objective.penalty().l2(), theta, -step, x, x.length);
    if (model.intercept()) {
      theta[x.length] -= step;
    }
  }
}
