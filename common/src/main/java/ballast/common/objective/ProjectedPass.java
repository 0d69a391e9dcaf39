package ballast.common.objective;

import ballast.common.data.Examples;
import ballast.common.linalg.Kernels;
import ballast.common.loss.MarginLoss;
import ballast.common.model.LinearModel;
import ballast.common.random.Streams;
import java.util.List;

/**
 * The margin path over a whole dataset under {@link ProjectedNoise}. Another run's margins need all
 * of the base run's slopes, so the rows are one tile, read once for margins and once for sums. The
 * other runs sum their difference from the base run, which for equal runs is exactly 0.
 */
final class ProjectedPass {
  private static final Kernels KERNELS = Kernels.ACTIVE;

  private final Tile tile;
  private final MarginLoss loss;
  private final ProjectedNoise noise;
  private final Buffers base;
  private final Buffers first;
  private final Buffers second;
  private final double[] rowChange;

  private static final class Buffers extends TileSums {
    /** Margins, then slopes, then for another run their changes from the base run's. */
    final double[] byRow;

    Buffers(LinearModel model, Tile tile) {
      super(model, tile.dimension, tile.rows);
      byRow = new double[tile.paddedRows()];
    }
  }

  ProjectedPass(Objective objective, Examples examples, Streams streams) {
    tile = Tile.of(examples.cursor(), examples.dimension(), 0, Math.toIntExact(examples.size()));
    LinearModel model = (LinearModel) objective.model();
    loss = (MarginLoss) objective.loss();
    base = new Buffers(model, tile);
    noise = new ProjectedNoise(objective, tile.rows, base.byRow, streams);
    first = new Buffers(model, tile);
    second = new Buffers(model, tile);
    rowChange = new double[tile.dimension];
  }

  /**
   * Sets each run's zeroed gradient to Σg·(x + ξ, 1), and its absolute slopes to Σ|g|. The first
   * run is the base run.
   */
  void sum(long step, List<Run> runs, double[][] points, double[] shifts, double[] absoluteSlopes) {
    int rows = tile.paddedRows();
    noise.draw(step, runs.size() > 1);
    for (int k = 0; k < runs.size(); k += 2) {
      boolean isPair = k + 1 < runs.size();
      Buffers one = k == 0 ? base : first;
      one.begin(points[k]);
      if (isPair) {
        second.begin(points[k + 1]);
        KERNELS.margins(
            tile.columns,
            rows,
            one.weights,
            one.intercepts,
            one.byRow,
            second.weights,
            second.intercepts,
            second.byRow);
      } else {
        KERNELS.margins(tile.columns, rows, one.weights, one.intercepts, one.byRow);
      }
      if (k == 0) {
        findBaseSlopes(runs.get(0), points[0], shifts[0]);
      } else {
        findSlopeChanges(one, runs.get(k), points[k], shifts[k]);
      }
      if (isPair) {
        findSlopeChanges(second, runs.get(k + 1), points[k + 1], shifts[k + 1]);
        KERNELS.addProducts(
            tile.columns, rows, one.byRow, one.products, second.byRow, second.products);
      } else {
        KERNELS.addProducts(tile.columns, rows, one.byRow, one.products);
      }
      absoluteSlopes[k] = finish(one, runs.get(k).gradient, runs.get(0).gradient);
      if (isPair) {
        absoluteSlopes[k + 1] = finish(second, runs.get(k + 1).gradient, runs.get(0).gradient);
      }
    }
  }

  private void findBaseSlopes(Run run, double[] point, double shift) {
    noise.addToBaseMargins(point);
    loss.attackedSlopes(base.byRow, tile.labels, shift, tile.rows, base.totals);
    noise.addToBaseSum(run.gradient);
  }

  private void findSlopeChanges(Buffers own, Run run, double[] point, double shift) {
    noise.addToOtherMargins(point, base.weights, own.byRow);
    // A run on the dataset as it is treats the first row as replaced by itself.
    boolean isNeighbour = tile.holds(run.replacedRow());
    int i = isNeighbour ? (int) run.replacedRow() : 0;
    double label = tile.labels[i];
    for (int j = 0; j < rowChange.length; j++) {
      rowChange[j] = isNeighbour ? run.replacement.features()[j] - tile.columns[j][i] : 0;
      own.byRow[i] += rowChange[j] * point[j];
    }
    tile.labels[i] = isNeighbour ? run.replacement.label() : label;
    loss.attackedSlopes(own.byRow, tile.labels, shift, tile.rows, own.totals);
    tile.labels[i] = label;
    for (int j = 0; j < rowChange.length; j++) {
      run.gradient[j] = own.byRow[i] * rowChange[j];
    }
    noise.addToOtherSum(own.byRow, run.gradient);
  }

  private double finish(Buffers own, double[] gradient, double[] baseGradient) {
    for (int j = 0; j < tile.dimension && own != base; j++) {
      gradient[j] += baseGradient[j];
    }
    return own.addTo(gradient);
  }
}
