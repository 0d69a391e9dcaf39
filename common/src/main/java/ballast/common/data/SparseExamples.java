package ballast.common.data;

import ballast.common.settings.Internal;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** Rows held by their non-zero entries, as suits one-hot tables and LIBSVM files. */
@Internal
public final class SparseExamples implements Examples {
  private static final long serialVersionUID = 1;

  private final int dimension;
  private final int[] starts;
  private final int[] indices;
  private final double[] values;
  private final double[] labels;

  /** Row i owns entries {@code starts[i]} up to {@code starts[i + 1]}. Takes over the arrays. */
  public SparseExamples(
      int dimension, int[] starts, int[] indices, double[] values, double[] labels) {
    if (starts.length != labels.length + 1 || indices.length != values.length) {
      throw new IllegalArgumentException("the arrays' lengths do not fit together");
    }
    this.dimension = dimension;
    this.starts = starts;
    this.indices = indices;
    this.values = values;
    this.labels = labels;
  }

  @Override
  public long size() {
    return labels.length;
  }

  @Override
  public int dimension() {
    return dimension;
  }

  public double entriesPerRow() {
    return (double) values.length / labels.length;
  }

  @Override
  public Optional<SparseCursor> sparseCursor() {
    return Optional.of(
        new SparseCursor() {
          private int start;
          private double label;

          @Override
          public int moveTo(long row) {
            start = starts[(int) row];
            label = labels[(int) row];
            return starts[(int) row + 1] - start;
          }

          @Override
          public int index(int entry) {
            return indices[start + entry];
          }

          @Override
          public double value(int entry) {
            return values[start + entry];
          }

          @Override
          public double label() {
            return label;
          }
        });
  }

  /** A set of one row. */
  static SparseExamples of(double[] features, double label) {
    int[] indices = IntStream.range(0, features.length).filter(j -> features[j] != 0).toArray();
    return new SparseExamples(
        features.length,
        new int[] {0, indices.length},
        indices,
        Arrays.stream(indices).mapToDouble(j -> features[j]).toArray(),
        new double[] {label});
  }

  public long bytes() {
    return 12L * values.length + 12L * labels.length;
  }

  @Override
  public Cursor cursor() {
    return new Cursor() {
      private final double[] features = new double[dimension];
      private int current;

      @Override
      public double[] moveTo(long row) {
        for (int at = starts[current]; at < starts[current + 1]; at++) {
          features[indices[at]] = 0;
        }
        current = (int) row;
        for (int at = starts[current]; at < starts[current + 1]; at++) {
          features[indices[at]] = values[at];
        }
        return features;
      }

      @Override
      public double label() {
        return labels[current];
      }
    };
  }
}
