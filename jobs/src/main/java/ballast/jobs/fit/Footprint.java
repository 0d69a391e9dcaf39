package ballast.jobs.fit;

import ballast.common.data.RowBlock;
import ballast.common.settings.Internal;
import ballast.jobs.input.Encoding;
import java.util.OptionalLong;

/** The memory that a fit's rows are taken to need, which decides where they are held. */
@FunctionalInterface
@Internal
public interface Footprint {
  /** What they do take, which depends on their values. */
  Footprint MEASURED = (rows, storedBytes) -> storedBytes;

  /**
   * Nothing public bounds a sparse row but its dimension, which may be millions. Counting that much
   * would send small tables to executors, where some schedules are refused.
   */
  int WIDEST_VECTOR = 4096;

  long bytes(long rows, long storedBytes);

  /**
   * From public values alone: a row's width, and the number of rows, or the one declared in its
   * place.
   */
  static Footprint assumed(Encoding encoding, OptionalLong declaredRows) {
    long rowBytes =
        encoding.isLibsvm()
            ? RowBlock.mostRowBytes(
                Math.min(encoding.dimension(), WIDEST_VECTOR),
                Math.min(encoding.dimension(), WIDEST_VECTOR))
            : RowBlock.mostRowBytes(encoding.features().size(), encoding.dimension());
    return (rows, storedBytes) -> (long) ((double) declaredRows.orElse(rows) * (double) rowBytes);
  }
}
