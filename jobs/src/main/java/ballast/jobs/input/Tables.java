package ballast.jobs.input;

import ballast.common.data.DataShape;
import ballast.common.data.Population;
import ballast.common.data.SparseExamples;
import ballast.common.data.TablePopulation;
import ballast.common.settings.Internal;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Source;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** The real tables of one study. Each is read once, however many cells use it. */
@Internal
public final class Tables {
  private record Request(TableSpec spec, boolean classify) {}

  private record Table(SparseExamples examples, Encoding encoding) {}

  private final Function<String, Source> resolver;
  private final Map<Request, Table> loaded = new HashMap<>();
  private final Map<String, String> fingerprints = new TreeMap<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private long otherBytes;

  /** The resolver finds the file that a path in the study stands for. */
  public Tables(Function<String, Source> resolver) {
    this.resolver = resolver;
  }

  public Population population(TableSpec spec, boolean classify) {
    Table table = table(spec, classify);
    Encoding encoding = table.encoding();
    DataShape shape =
        new DataShape(
            spec.settings().get(Population.ROWS),
            encoding.dimension(),
            encoding.numeric(),
            !encoding.labels().classes().isEmpty());
    return new TablePopulation(table.examples(), shape, spec.settings().get(Population.TEST_ROWS));
  }

  public Encoding encoding(TableSpec spec, boolean classify) {
    return table(spec, classify).encoding();
  }

  /**
   * A folder that the study reads, such as a saved pipeline. All that it holds counts as an input.
   */
  public Source folder(String path) {
    Source folder = resolver.apply(path);
    try {
      fingerprints.put(
          path, new TableFiles(folder, folder.exists() ? folder.files() : List.of()).fingerprint());
    } catch (IOException e) {
      throw Messages.unreadable(folder, e);
    }
    return folder;
  }

  public Source locate(String path) {
    return resolver.apply(path);
  }

  /** Counts files that another reader has loaded among the study's inputs. */
  public void register(String path, List<Source> files, long bytes) throws IOException {
    fingerprints.put(path, new TableFiles(locate(path), files).fingerprint());
    otherBytes += bytes;
  }

  public void note(String message) {
    notes.add(message);
  }

  /** The SHA-256 of each input, by its path as the study spells it. */
  public Map<String, String> fingerprints() {
    return Collections.unmodifiableMap(fingerprints);
  }

  /** How each file was understood. */
  public List<String> notes() {
    return List.copyOf(notes);
  }

  public long bytes() {
    return otherBytes + loaded.values().stream().mapToLong(table -> table.examples().bytes()).sum();
  }

  private Table table(TableSpec spec, boolean classify) {
    return loaded.computeIfAbsent(new Request(spec.withoutSizes(), classify), this::load);
  }

  private Table load(Request request) {
    TableSpec spec = request.spec();
    TableInput input = TableInput.inferred(spec, resolver, request.classify(), 2);
    fingerprint(spec.path(), "data.path");
    spec.schemaPath().ifPresent(path -> fingerprint(path, "data.schema"));
    TableBuilder builder = new TableBuilder(input.encoding());
    input.read(builder);
    notes.addAll(input.notes());
    builder
        .alterations()
        .forEach(note -> notes.add(resolver.apply(spec.path()).name() + ": " + note));
    return new Table(builder.build(), input.encoding());
  }

  private void fingerprint(String path, String key) {
    Source source = resolver.apply(path);
    try {
      fingerprints.put(path, TableFiles.of(source, key).fingerprint());
    } catch (IOException e) {
      throw Messages.unreadable(source, e);
    }
  }
}
