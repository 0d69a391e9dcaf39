package ballast.common.objective;

import ballast.common.linalg.Kernels;
import ballast.common.model.LinearModel;
import java.util.Arrays;

/** One run's side of a pass over tiles: its weights, and its partial sums by lane. */
class TileSums {
  final double[] weights;
  final double[] intercepts;
  final double[] products;
  final double[] totals = new double[2 * Kernels.LANES];

  private final LinearModel model;
  private final int dimension;
  private final int rows;

  /** For tiles of at most so many rows. */
  TileSums(LinearModel model, int dimension, int rows) {
    this.model = model;
    this.dimension = dimension;
    this.rows = rows;
    weights = new double[Tile.paddedWidth(dimension)];
    intercepts = new double[Tile.roundUp(rows, Kernels.LANES)];
    products = new double[weights.length * Kernels.LANES];
  }

  final void begin(double[] point) {
    System.arraycopy(point, 0, weights, 0, dimension);
    if (model.intercept()) {
      Arrays.fill(intercepts, 0, rows, model.interceptOf(point));
    }
    Arrays.fill(products, 0);
    Arrays.fill(totals, 0);
  }

  /** Adds Σg·(x, 1) to a gradient, and returns Σ|g|. */
  final double addTo(double[] gradient) {
    for (int j = 0; j < dimension; j++) {
      gradient[j] += Kernels.total(products, j);
    }
    if (model.intercept()) {
      gradient[dimension] += Kernels.total(totals, 0);
    }
    return Kernels.total(totals, 1);
  }
}
