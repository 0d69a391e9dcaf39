package ballast.jobs.results;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Writes a table row by row. It is whole only once it is finished. */
public interface RowWriter extends Closeable {
  /** Writes one row, given as consecutive groups of columns. */
  void write(List<?>... groups) throws IOException;

  void finish() throws IOException;
}
