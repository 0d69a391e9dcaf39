package ballast.jobs.results;

import ballast.common.settings.Internal;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Writes a table row by row. It is whole only once it is finished. */
@Internal
public interface RowWriter extends Closeable {
  /** Writes one row, given as consecutive groups of columns. */
  void write(List<?>... groups) throws IOException;

  void finish() throws IOException;
}
