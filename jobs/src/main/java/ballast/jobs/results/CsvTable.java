package ballast.jobs.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.common.settings.Internal;
import ballast.jobs.io.Location;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a table as UTF-8 CSV in which a spreadsheet finds nothing to run. */
@Internal
public final class CsvTable implements RowWriter {
  private static final Pattern FORMULA =
      Pattern.compile("\\s*[=+@\\-\uFF1D\uFF0B\uFF0D\uFF20]|[\\t\\r]");

  /** A number with either decimal mark, or a dash that stands for none. */
  private static final Pattern HARMLESS = Pattern.compile("[+-]?[\\d.,]+([eE][+-]?\\d+)?|-+");

  private final CsvWriter csv;

  public CsvTable(Writer out, List<String> names) {
    csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out);
    csv.writeRecord(names.stream().map(CsvTable::field).toList());
  }

  public CsvTable(Location file, List<Column> columns) throws IOException {
    this(
        new java.io.OutputStreamWriter(file.create(), UTF_8),
        columns.stream().map(Column::name).toList());
  }

  /** An apostrophe stops a spreadsheet from running text as a formula. */
  private static String field(@Nullable Object value) {
    boolean looksLikeFormula =
        value instanceof String text
            && FORMULA.matcher(text).lookingAt()
            && !HARMLESS.matcher(text).matches();
    return (looksLikeFormula ? "'" : "") + Objects.toString(value, "");
  }

  @Override
  public void write(List<?>... groups) {
    csv.writeRecord(Arrays.stream(groups).flatMap(List::stream).map(CsvTable::field).toList());
  }

  @Override
  public void finish() throws IOException {
    csv.flush();
  }

  @Override
  public void close() throws IOException {
    csv.close();
  }
}
