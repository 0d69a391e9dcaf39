package ballast.jobs.input;

import ballast.common.settings.BadInputException;
import ballast.jobs.io.Lines;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Source;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * The rows of a CSV file for a private fit. The header alone decides the layout, and each line is
 * read on its own, so no row can change how another is read. A malformed one is visited with no
 * cells.
 */
record LineRows(Source file, CsvLayout layout, boolean joinsQuotedLines) implements RowSource {
  private static final int HEADER_LINES = 50;

  /** The header is the first line that names all the columns. Nothing below it is looked at. */
  static LineRows of(Source file, TableSpec spec, List<String> columns) throws IOException {
    boolean joins = spec.settings().get(TableSpec.QUOTED_NEWLINES);
    if (!spec.settings().get(TableSpec.HEADER)) {
      int width =
          columns.stream()
              .mapToInt(name -> name.matches("[1-9]\\d{0,3}") ? Integer.parseInt(name) : 0)
              .max()
              .orElse(0);
      return new LineRows(file, CsvLayout.headless(spec.separators().get(0), width), joins);
    }
    List<String> fewestMissing = columns;
    try (Lines lines = new Lines(file)) {
      for (String line = lines.next();
          line != null && lines.number() <= HEADER_LINES;
          line = lines.next()) {
        for (char separator : spec.separators()) {
          List<String> names = fields(line, separator);
          List<String> missing = Cells.absent(names, columns);
          if (missing.isEmpty()) {
            return new LineRows(file, new CsvLayout(separator, lines.number(), names), joins);
          }
          fewestMissing = missing.size() < fewestMissing.size() ? missing : fewestMissing;
        }
      }
    }
    throw BadInputException.about(
        "data.schema",
        file
            + " has no header, in its first "
            + HEADER_LINES
            + " lines, with all the schema's columns; it lacks "
            + Messages.list(fewestMissing)
            + ". Correct the schema, or set data.header to false and name columns by their number");
  }

  @Override
  public List<String> names() {
    return layout.names();
  }

  @Override
  public void forEach(List<Integer> wanted, BiConsumer<String[], Place> visitor)
      throws IOException {
    try (Lines lines = new Lines(file)) {
      for (String line = lines.next(); line != null; line = lines.next()) {
        if (lines.number() > layout.headerLine() && !Cells.clean(line).isEmpty()) {
          Place place = new Place(file, "line", lines.number());
          List<String> fields =
              fields(joinsQuotedLines ? joined(line, lines) : line, layout.separator());
          boolean isWhole =
              layout.headerLine() == 0 ? fields.size() >= names().size() : layout.fits(fields);
          visitor.accept(
              isWhole ? wanted.stream().map(fields::get).toArray(String[]::new) : new String[0],
              place);
        }
      }
    }
  }

  private static String joined(String first, Lines lines) throws IOException {
    StringBuilder text = new StringBuilder(first);
    for (long quotes = quotes(first); quotes % 2 == 1 && text.length() <= Lines.LONGEST; ) {
      String next = lines.next();
      if (next == null) {
        break;
      }
      text.append('\n').append(next);
      quotes += quotes(next);
    }
    return text.toString();
  }

  private static long quotes(String text) {
    return text.chars().filter(c -> c == '"').count();
  }

  /** None if the text is not one whole record. */
  private static List<String> fields(String text, char separator) throws IOException {
    if (text.length() > Lines.LONGEST) {
      return List.of();
    }
    if (text.indexOf('"') < 0) {
      return Arrays.stream(
              org.apache.commons.lang3.StringUtils.splitPreserveAllTokens(text, separator))
          .map(Cells::clean)
          .toList();
    }
    // A quote that never closes swallows the second line.
    try (de.siegmar.fastcsv.reader.CsvReader<de.siegmar.fastcsv.reader.CsvRecord> parser =
        CsvLayout.parsing(separator).ofCsvRecord(text + "\nend")) {
      List<List<String>> records = parser.stream().map(CsvLayout::fields).toList();
      return records.size() == 2 ? records.get(0) : List.of();
    } catch (de.siegmar.fastcsv.reader.CsvParseException malformed) {
      return List.of();
    }
  }
}
