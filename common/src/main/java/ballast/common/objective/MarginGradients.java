package ballast.common.objective;

import ballast.common.attack.Threat;
import ballast.common.data.DenseExamples;
import ballast.common.data.Examples;
import ballast.common.data.SparseCursor;
import ballast.common.loss.MarginLoss;
import ballast.common.model.LinearModel;
import ballast.common.random.Streams;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * For a linear model under the exact attack. With g the loss's slope at the shifted margin, an
 * example's gradient is g·(x, 1) + |g|·∇shift, so a batch needs only Σg·x, Σg and Σ|g|.
 */
final class MarginGradients extends Gradients {
  private final LinearModel model;
  private final MarginLoss loss;
  private final Streams streams;
  private final Threat threat;
  private final int numeric;
  private final @Nullable RowDescent rowDescent;
  private final @Nullable SparseCursor sparse;
  private final double[] shifts;
  private final double[] absoluteSlopes;
  private final double[] oneStepSize = new double[1];
  private final Map<Run, ScreenedSquares> screens = new HashMap<>();
  private @Nullable TiledPass tiles;
  private @Nullable ProjectedPass projectedPass;
  private long fullPasses;

  MarginGradients(Objective objective, Examples examples, Streams streams, int maxRuns) {
    super(objective, examples, streams, maxRuns);
    model = (LinearModel) objective.model();
    loss = (MarginLoss) objective.loss();
    this.streams = streams;
    threat = objective.attack().threat();
    numeric = objective.shape().numeric();
    sparse =
        maxRuns == 1 && objective.injection().inputSd() == 0 ? sparseRowsOfAFit(examples) : null;
    shifts = new double[maxRuns];
    absoluteSlopes = new double[maxRuns];
    rowDescent = RowDescent.covers(objective) ? new RowDescent(objective, examples, maxRuns) : null;
  }

  @Override
  void addBatch(Batch batch, List<Run> runs) {
    for (int k = 0; k < runs.size(); k++) {
      shifts[k] = threat.shift(points[k], numeric);
      absoluteSlopes[k] = 0;
    }
    boolean isAllStoredRows = examples instanceof DenseExamples && batch.coversAll(examples);
    if (isAllStoredRows && inLockstep && ProjectedNoise.covers(objective)) {
      addAllRowsWithProjectedNoise(runs);
    } else if (isAllStoredRows) {
      addAllRows(runs);
    } else if (sparse != null && !replacesRows(runs)) {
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

  private void addAllRowsWithProjectedNoise(List<Run> runs) {
    if (projectedPass == null) {
      projectedPass = new ProjectedPass(objective, examples, streams);
    }
    projectedPass.sum(batches, runs, points, shifts, absoluteSlopes);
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
        screens.put(run, new ScreenedSquares(run.replacement.viewOn(examples), model));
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
  public Optional<RowDescent> rowDescent() {
    return Optional.ofNullable(rowDescent);
  }

  @Override
  public void descend(Batch batch, double stepSize, List<Run> runs) {
    if (batch.size() == 1 && rowDescent != null) {
      oneStepSize[0] = stepSize;
      rowDescent.descend(batch, oneStepSize, runs);
    } else {
      super.descend(batch, stepSize, runs);
    }
  }
}
