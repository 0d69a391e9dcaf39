package ballast.jobs.input;

import ballast.common.data.SparseExamples;
import ballast.common.settings.BadInputException;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Collects a study's rows by their non-zero entries, and stops before they exhaust the driver's
 * memory.
 */
final class TableBuilder extends RemarkTally {
  /** An entry takes 12 bytes, and is held several times while the table is built and broadcast. */
  private static final long MOST_ENTRIES =
      Math.min(Runtime.getRuntime().maxMemory() / 80, 150_000_000);

  private final Encoding encoding;
  private final IntStream.Builder starts = IntStream.builder().add(0);
  private final IntStream.Builder indices = IntStream.builder();
  private final DoubleStream.Builder values = DoubleStream.builder();
  private final DoubleStream.Builder labels = DoubleStream.builder();
  private int entries;

  TableBuilder(Encoding encoding) {
    this.encoding = encoding;
  }

  @Override
  public void add(int index, double value) {
    if (value != 0) {
      indices.add(index);
      values.add(value);
      entries++;
    }
  }

  @Override
  public void endRow(double label, List<String> kept) {
    super.endRow(label, kept);
    starts.add(entries);
    labels.add(encoding.labels().classes().isEmpty() ? label : 2 * label - 1);
    if (entries + rows() > MOST_ENTRIES) {
      throw BadInputException.about(
          "data.path",
          "the table is too large for the driver's memory; use a sample of its rows, or raise the"
              + " memory with BALLAST_JAVA_OPTS=-Xmx... or --driver-memory");
    }
  }

  SparseExamples build() {
    return new SparseExamples(
        encoding.dimension(),
        starts.build().toArray(),
        indices.build().toArray(),
        values.build().toArray(),
        labels.build().toArray());
  }
}
