package ballast.common.data;

import ballast.common.settings.Internal;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** About a million values' worth of rows in flat arrays, with or without their zeros. */
@Internal
public final class RowBlock implements Serializable {
  private static final long serialVersionUID = 1;

  static final RowBlock EMPTY = new RowBlock(new int[1], new int[0], new double[0], new double[0]);

  /** Row i owns the values from {@code starts[i]} up to {@code starts[i + 1]}. */
  final int[] starts;

  /** Each value's feature, or nothing at all if every row has every feature. */
  final int[] indices;

  final double[] values;
  final double[] labels;

  private RowBlock(int[] starts, int[] indices, double[] values, double[] labels) {
    this.starts = starts;
    this.indices = indices;
    this.values = values;
    this.labels = labels;
  }

  public int rows() {
    return labels.length;
  }

  public long emptySlots() {
    return Arrays.stream(labels).filter(Double::isNaN).count();
  }

  public long bytes() {
    return 4L * indices.length + 8L * values.length + 12L * labels.length;
  }

  /** The most that a row adds to {@link #bytes}, on average, if none has more non-zero entries. */
  public static long mostRowBytes(int entries, int dimension) {
    return Math.min(12L * entries, 8L * dimension) + 12;
  }

  boolean isDense() {
    return indices.length < values.length;
  }

  /** Collects rows entry by entry, and hands on each block as it fills. */
  public static final class Builder {
    private static final int FULL = 1 << 20;

    private final int dimension;
    private final Consumer<RowBlock> sink;
    private int[] starts = new int[16];
    private double[] labels = new double[16];
    private int[] indices = new int[16];
    private double[] values = new double[16];
    private int rows;
    private int entries;
    private double lengthSquared;

    public Builder(int dimension, Consumer<RowBlock> sink) {
      this.dimension = dimension;
      this.sink = sink;
    }

    /** Each feature may be given once in a row. */
    public void add(int index, double value) {
      Objects.checkIndex(index, dimension);
      if (value != 0) {
        if (entries == values.length) {
          indices = Arrays.copyOf(indices, 2 * entries);
          values = Arrays.copyOf(values, 2 * entries);
        }
        indices[entries] = index;
        values[entries++] = value;
        lengthSquared += value * value;
      }
    }

    /** Ends a row. It becomes an empty slot unless all of it is finite. */
    public void endRow(double label) {
      boolean isUsable = Double.isFinite(label) && Double.isFinite(lengthSquared);
      if (rows + 1 == starts.length) {
        starts = Arrays.copyOf(starts, 2 * starts.length);
        labels = Arrays.copyOf(labels, starts.length);
      }
      entries = isUsable ? entries : starts[rows];
      labels[rows] = isUsable ? label : Double.NaN;
      starts[++rows] = entries;
      lengthSquared = 0;
      if (entries + rows >= FULL) {
        flush();
      }
    }

    /** Hands on the rows so far. */
    public void flush() {
      if (rows > 0) {
        sink.accept(
            3L * entries > 2L * rows * dimension
                ? dense()
                : new RowBlock(
                    Arrays.copyOf(starts, rows + 1),
                    Arrays.copyOf(indices, entries),
                    Arrays.copyOf(values, entries),
                    Arrays.copyOf(labels, rows)));
      }
      rows = 0;
      entries = 0;
    }

    private RowBlock dense() {
      double[] all = new double[rows * dimension];
      for (int row = 0; row < rows; row++) {
        for (int at = starts[row]; at < starts[row + 1]; at++) {
          all[row * dimension + indices[at]] = values[at];
        }
      }
      return new RowBlock(
          IntStream.rangeClosed(0, rows).map(row -> row * dimension).toArray(),
          new int[0],
          all,
          Arrays.copyOf(labels, rows));
    }
  }
}
