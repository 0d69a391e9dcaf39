package ballast.common.objective;

import ballast.common.data.Examples;
import ballast.common.data.Replacement;
import ballast.common.linalg.Kernels;
import ballast.common.loss.MarginLoss;
import ballast.common.model.LinearModel;
import java.util.Arrays;

/**
 * The margin path over a whole dataset. Runs go through each tile two at a time. A run whose
 * replaced row lies in the tile goes alone, with that row swapped in, and so gets exactly the bits
 * of a separate run on its own dataset.
 */
final class TiledPass {
  private static final Kernels KERNELS = Kernels.ACTIVE;

  private final Tile[] tiles;
  private final MarginLoss loss;
  private final InputNoise inputNoise;
  private final Tile noisyTile;
  private final double[] noise;
  private final Sums[] sums;
  private final double[] firstSlopes = new double[Tile.CAPACITY];
  private final double[] secondSlopes = new double[Tile.CAPACITY];
  private final double[] savedRow;
  private int enlisted;

  private static final class Sums extends TileSums {
    double shift;
    int position;
    Run run = new Run(new double[0]);

    Sums(LinearModel model, int dimension) {
      super(model, dimension, Tile.CAPACITY);
    }
  }

  TiledPass(
      Examples examples, LinearModel model, MarginLoss loss, InputNoise inputNoise, int maxRuns) {
    int dimension = examples.dimension();
    this.tiles = Tile.split(examples);
    this.loss = loss;
    this.inputNoise = inputNoise;
    this.noisyTile = new Tile(dimension, inputNoise.width() > 0 ? tiles[0].rows : 0);
    this.noise = new double[Math.multiplyExact(inputNoise.width(), tiles[0].rows)];
    this.savedRow = new double[dimension];
    this.sums = new Sums[maxRuns];
    Arrays.setAll(sums, k -> new Sums(model, dimension));
  }

  /** Puts a run into the next pass, to be differentiated at a point. */
  void enlist(int position, Run run, double[] point, double shift) {
    Sums entry = sums[enlisted++];
    entry.position = position;
    entry.run = run;
    entry.shift = shift;
    entry.begin(point);
  }

  /**
   * Sets each enlisted run's zeroed gradient to Σg·(x, 1), and the entry at its position to Σ|g|.
   */
  void sum(double[] absoluteSlopes) {
    for (int t = 0; t < tiles.length && enlisted > 0; t++) {
      addTile(inputNoise.width() > 0 ? withNoise(tiles[t]) : tiles[t]);
    }
    for (; enlisted > 0; enlisted--) {
      Sums entry = sums[enlisted - 1];
      absoluteSlopes[entry.position] = entry.addTo(entry.run.gradient);
    }
  }

  private Tile withNoise(Tile clean) {
    int width = inputNoise.width();
    inputNoise.draw(clean.rows, noise);
    noisyTile.copyFrom(clean);
    for (int j = 0; j < width; j++) {
      double[] column = noisyTile.columns[j];
      for (int i = 0; i < clean.rows; i++) {
        column[i] += noise[i * width + j];
      }
    }
    return noisyTile;
  }

  private void addTile(Tile tile) {
    Sums waiting = null;
    for (int k = 0; k < enlisted; k++) {
      Replacement replacement = sums[k].run.replacement;
      if (tile.holds(replacement.row())) {
        addReplaced(tile, replacement, sums[k]);
      } else if (waiting == null) {
        waiting = sums[k];
      } else {
        addPair(tile, waiting, sums[k]);
        waiting = null;
      }
    }
    if (waiting != null) {
      addSingle(tile, waiting);
    }
  }

  private void addReplaced(Tile tile, Replacement replacement, Sums run) {
    int i = (int) (replacement.row() - tile.firstRow);
    double savedLabel = tile.get(i, savedRow);
    tile.set(i, replacement.features(), replacement.label());
    for (int j = 0; j < inputNoise.width(); j++) {
      tile.columns[j][i] += noise[i * inputNoise.width() + j];
    }
    addSingle(tile, run);
    tile.set(i, savedRow, savedLabel);
  }

  private void addSingle(Tile tile, Sums run) {
    int rows = tile.paddedRows();
    KERNELS.margins(tile.columns, rows, run.weights, run.intercepts, firstSlopes);
    marginsToSlopes(tile, run, firstSlopes);
    KERNELS.addProducts(tile.columns, rows, firstSlopes, run.products);
  }

  private void addPair(Tile tile, Sums first, Sums second) {
    int rows = tile.paddedRows();
    KERNELS.margins(
        tile.columns,
        rows,
        first.weights,
        first.intercepts,
        firstSlopes,
        second.weights,
        second.intercepts,
        secondSlopes);
    marginsToSlopes(tile, first, firstSlopes);
    marginsToSlopes(tile, second, secondSlopes);
    KERNELS.addProducts(
        tile.columns, rows, firstSlopes, first.products, secondSlopes, second.products);
  }

  private void marginsToSlopes(Tile tile, Sums run, double[] margins) {
    loss.attackedSlopes(margins, tile.labels, run.shift, tile.rows, run.totals);
    Arrays.fill(margins, tile.rows, tile.paddedRows(), 0);
  }
}
