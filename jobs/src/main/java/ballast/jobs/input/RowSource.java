package ballast.jobs.input;

import ballast.common.settings.BadInputException;
import ballast.jobs.io.Source;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;

/** One file of a table with named columns, which can be read more than once. */
interface RowSource {
  List<String> names();

  /** What a column holds, where the file says: Long, Double, Boolean or String. */
  default Class<?> type(int column) {
    return String.class;
  }

  /** Whether the file comes from where a point is likely to stand between thousands. */
  default boolean doubtsPoints() {
    return false;
  }

  /** Visits every row, with the cleaned text of the wanted columns in the order asked for. */
  void forEach(List<Integer> wanted, BiConsumer<String[], Place> visitor) throws IOException;

  /** The same, for a source that hands over a malformed row's fault and carries on. */
  default void forEach(
      List<Integer> wanted, BiConsumer<String[], Place> visitor, BiConsumer<Remark, Place> faults)
      throws IOException {
    forEach(wanted, visitor);
  }

  /** The same file, without passing over rows whose cells are all empty. */
  default RowSource withEmptyRows() {
    return this;
  }

  /** Where a row is, for messages. */
  record Place(Source file, String unit, long number) {
    BadInputException error(String message) {
      return new BadInputException(this + ": " + message);
    }

    @Override
    public String toString() {
      return file + ", " + unit + " " + number;
    }
  }
}
