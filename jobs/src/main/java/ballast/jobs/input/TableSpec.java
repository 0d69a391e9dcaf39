package ballast.jobs.input;

import ballast.common.data.Population;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import ballast.common.settings.Settings;
import ballast.common.settings.Words;
import ballast.jobs.io.Node;
import ballast.jobs.io.Source;
import ballast.jobs.io.Yaml;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** What a study says about a real table: {@code data: {kind: file, ...}}. */
@Internal
public record TableSpec(Settings settings) implements Serializable {
  /** How a table is stored. */
  enum Format {
    AUTO,
    CSV,
    LIBSVM,
    PARQUET
  }

  static final Key<String> PATH = Key.text("path");
  static final Key<String> LABEL = Key.text("label").optional();
  static final Key<String> FORMAT = Key.choice("format", Format.values()).orElse("auto");
  static final Key<String> SCHEMA = Key.document("schema").optional();
  static final Key<Boolean> HEADER = Key.flag("header").orElse(true);
  static final Key<String> DECIMAL = Key.choice("decimal", DecimalMark.values()).optional();
  static final Key<String> SCALE = Key.choice("scale", List.of("auto", "none")).orElse("auto");
  static final Key<String> IGNORE = Key.names("ignore").optional();
  static final Key<String> CATEGORICAL = Key.names("categorical").optional();

  static final Key<String> SEPARATOR =
      Key.choice("separator", List.of("comma", "semicolon", "tab", "bar")).optional();
  static final Key<Long> SKIP_LINES = Key.whole("skip-lines", 0, 10_000).optional();
  static final Key<String> ENCODING =
      Key.choice("encoding", List.of("utf-16le", "utf-16be", "utf-32le", "utf-32be")).optional();
  static final Key<Long> FEATURES = Key.whole("features", 1, 100_000_000).optional();
  static final Key<Long> INDEX_BASE = Key.whole("index-base", 0, 1).optional();

  public static final Kind<TableSpec> KIND =
      new Kind<>(
          TableSpec.class,
          "file",
          List.of(
              PATH,
              LABEL,
              Population.ROWS,
              FORMAT,
              SCHEMA,
              HEADER,
              DECIMAL,
              SCALE,
              IGNORE,
              CATEGORICAL,
              SEPARATOR,
              SKIP_LINES,
              ENCODING,
              FEATURES,
              INDEX_BASE,
              Population.TEST_ROWS),
          TableSpec::new);

  String label() {
    return settings
        .find(LABEL)
        .orElseThrow(
            () ->
                BadInputException.about(
                    "data.path", "data.label is missing; add the name of the column to predict"));
  }

  String path() {
    return settings.get(PATH);
  }

  boolean hasHeader() {
    return settings.get(HEADER);
  }

  long skippedLines() {
    return settings.find(SKIP_LINES).orElse(0L);
  }

  Optional<Charset> charset() {
    return settings.find(ENCODING).map(Charset::forName);
  }

  /** Whether a column's values are to be kept apart however alike they look. */
  boolean takesAsWritten(String column) {
    return Cells.find(settings.names(CATEGORICAL), column) >= 0;
  }

  /** The separators to try, the most usual first. */
  List<Character> separators() {
    return settings
        .find(SEPARATOR)
        .map(
            word ->
                List.of(
                    switch (word) {
                      case "comma" -> ',';
                      case "semicolon" -> ';';
                      case "tab" -> '\t';
                      default -> '|';
                    }))
        .orElse(List.of(',', ';', '\t', '|'));
  }

  Optional<DecimalMark> decimalMark() {
    return settings.find(DECIMAL).map(word -> Words.parse(word, DecimalMark.class));
  }

  /** Nothing if there is no schema, or it is written in place. */
  Optional<String> schemaPath() {
    return settings.find(SCHEMA).filter(given -> !given.startsWith("{"));
  }

  Optional<Node> schema(Function<String, Source> resolver) throws IOException {
    Optional<String> path = schemaPath();
    return path.isPresent()
        ? Optional.of(Yaml.read(TableFiles.of(resolver.apply(path.get()), "data.schema").source()))
        : settings.find(SCHEMA).map(inline -> Yaml.parse(inline, "data.schema"));
  }

  void requireNoColumns() {
    for (Key<String> key : List.of(SCHEMA, IGNORE, CATEGORICAL)) {
      if (settings.find(key).isPresent()) {
        throw BadInputException.about(
            "data." + key.name(), "a LIBSVM file has no named columns; remove data." + key.name());
      }
    }
  }

  boolean scales() {
    return settings.get(SCALE).equals("auto");
  }

  /** Without the sizes of a replica, which do not affect how the file is read. */
  TableSpec withoutSizes() {
    Map<String, Object> values = new HashMap<>(settings.values());
    values.remove(Population.ROWS.name());
    values.remove(Population.TEST_ROWS.name());
    return new TableSpec(new Settings(values));
  }
}
