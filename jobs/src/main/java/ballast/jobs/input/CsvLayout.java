package ballast.jobs.input;

import ballast.common.settings.BadInputException;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Source;
import ballast.jobs.io.TextFile;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How a CSV file is laid out. The header is the first line that names the label, which tells title
 * lines from the table and the true separator from the others.
 *
 * @param preamble how many lines precede the rows, the header included
 * @param hasHeader without one, the columns are named 1, 2, …
 */
record CsvLayout(char separator, long preamble, boolean hasHeader, List<String> names) {
  static final int MOST_COLUMNS = 16_384;

  private static final int SAMPLE_CHARACTERS = 1 << 20;
  private static final int SAMPLE_RECORDS = 50;

  /** A record that might be the header, and whether the next one has as many fields. */
  private record Candidate(char separator, long line, List<String> fields, boolean fitsNext) {
    int named() {
      return (int) fields.stream().filter(field -> !field.isEmpty()).count();
    }
  }

  static CsvLayout headed(char separator, long line, List<String> names) {
    return new CsvLayout(separator, line, true, names);
  }

  static CsvLayout headless(char separator, long preamble, int width) {
    return new CsvLayout(
        separator,
        preamble,
        false,
        IntStream.rangeClosed(1, width).mapToObj(String::valueOf).toList());
  }

  /**
   * Whether a row has the table's width. A separator that ends the header, or the rows, adds no
   * column.
   */
  boolean fits(List<String> fields) {
    int needed = names.size();
    while (needed > 0 && names.get(needed - 1).isEmpty() && fields.size() < needed) {
      needed--;
    }
    return fields.size() >= needed && fields.stream().skip(names.size()).allMatch(String::isEmpty);
  }

  static CsvReader.CsvReaderBuilder parsing(char separator) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .trimWhitespacesAroundQuotes(true);
  }

  static List<String> fields(CsvRecord record) {
    return record.getFields().stream().map(Cells::clean).toList();
  }

  static CsvLayout detect(TextFile file, TableSpec spec, Optional<String> anchor)
      throws IOException {
    String sample = file.head(SAMPLE_CHARACTERS);
    for (char separator : spec.separators()) {
      if (sample
          .lines()
          .limit(SAMPLE_RECORDS)
          .anyMatch(
              line ->
                  line.indexOf('"') < 0
                      && line.chars().filter(c -> c == separator).count() >= MOST_COLUMNS)) {
        throw new BadInputException(
            file.source()
                + " has over "
                + Messages.count(MOST_COLUMNS, "column")
                + "; save so wide a table as LIBSVM");
      }
    }
    List<Candidate> candidates = new ArrayList<>();
    for (char separator : spec.separators()) {
      candidates.addAll(candidates(separator, sample, spec.skippedLines()));
    }
    Comparator<Candidate> best =
        Comparator.comparing((Candidate c) -> !c.fitsNext())
            .thenComparing(Candidate::line)
            .thenComparing(c -> -c.named());
    List<Candidate> tabular = candidates.stream().filter(c -> c.named() >= 2).toList();
    Candidate likeliest =
        tabular.stream()
            .min(best)
            .orElseThrow(
                () ->
                    new BadInputException(
                        file.source()
                            + (sample.isBlank()
                                ? " is empty; check data.path"
                                : " has no line with two or more columns; separate them by commas,"
                                    + " semicolons, tabs or |, or set data.format")));
    if (!spec.hasHeader()) {
      return headless(likeliest.separator(), spec.skippedLines(), likeliest.fields().size());
    }
    CsvLayout byShape = headed(likeliest.separator(), likeliest.line(), likeliest.fields());
    if (anchor.isEmpty()) {
      return byShape;
    }
    String label = anchor.get();
    // A label such as "1" or "yes" may also occur as a value, so look no further than the data.
    Optional<Candidate> header =
        tabular.stream()
            .filter(c -> Cells.find(c.fields(), label) >= 0)
            .filter(c -> tabular.stream().noneMatch(above -> isDataAbove(above, c)))
            .min(Comparator.comparing((Candidate c) -> -c.named()).thenComparing(best));
    // Whoever asks for the anchor's column next will find that it is missing, and say so.
    return header
        .map(found -> headed(found.separator(), found.line(), found.fields()))
        .orElse(byShape);
  }

  private static boolean isDataAbove(Candidate above, Candidate header) {
    return above.separator() == header.separator()
        && above.line() < header.line()
        && above.named() >= header.named()
        && above.fields().stream().anyMatch(CsvLayout::isNumber);
  }

  private static boolean isNumber(String field) {
    return !Double.isNaN(DecimalMark.POINT.parse(field));
  }

  static BadInputException missingLabel(Source file, String label, List<String> names) {
    String hint =
        names.stream().anyMatch(CsvLayout::isNumber)
            ? "if the file has no header line, set data.header to false and data.label to the"
                + " column's number, counted from 1"
            : Messages.suggest(label, names);
    return BadInputException.about(
        "data.label",
        "data.label is "
            + Messages.quote(label)
            + ", but "
            + file
            + " has no such column; "
            + hint);
  }

  private static List<Candidate> candidates(char separator, String sample, long skipped)
      throws IOException {
    List<CsvRecord> records = new ArrayList<>();
    try (CsvReader<CsvRecord> parser = parsing(separator).ofCsvRecord(sample)) {
      parser.stream()
          .filter(record -> record.getStartingLineNumber() > skipped)
          .filter(record -> !String.join("", fields(record)).isEmpty())
          .limit(SAMPLE_RECORDS)
          .forEach(records::add);
    } catch (CsvParseException ignored) {
      // Quotes rarely parse under the wrong separator. Under the right one, reading reports them.
    }
    return IntStream.range(0, records.size())
        .mapToObj(
            i ->
                new Candidate(
                    separator,
                    records.get(i).getStartingLineNumber(),
                    fields(records.get(i)),
                    i + 1 == records.size()
                        || records.get(i + 1).getFieldCount() == records.get(i).getFieldCount()))
        .toList();
  }
}
