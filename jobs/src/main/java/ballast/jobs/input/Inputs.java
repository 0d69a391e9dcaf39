package ballast.jobs.input;

import ballast.common.settings.Internal;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Source;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * What one study reads: where its paths lead, what the files hashed to, and how they were
 * understood.
 */
@Internal
public final class Inputs {
  private final Function<String, Source> resolver;
  private final Map<String, String> fingerprints = new TreeMap<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private long bytes;

  Inputs(Function<String, Source> resolver) {
    this.resolver = resolver;
  }

  public Source locate(String path) {
    return resolver.apply(path);
  }

  /**
   * A folder that the study reads, such as a saved pipeline. All that it holds counts as an input.
   */
  public Source folder(String path) {
    Source folder = locate(path);
    try {
      register(path, folder.exists() ? folder.files() : List.of(), 0);
    } catch (IOException e) {
      throw Messages.unreadable(folder, e);
    }
    return folder;
  }

  /** Counts files that have been loaded into so much memory. */
  public void register(String path, List<Source> files, long loadedBytes) throws IOException {
    fingerprints.put(path, new TableFiles(locate(path), files).fingerprint());
    hold(loadedBytes);
  }

  void registerTable(String path, String key) {
    Source source = locate(path);
    try {
      fingerprints.put(path, TableFiles.of(source, key).fingerprint());
    } catch (IOException e) {
      throw Messages.unreadable(source, e);
    }
  }

  void hold(long loadedBytes) {
    bytes += loadedBytes;
  }

  public void note(String message) {
    notes.add(message);
  }

  /** The SHA-256 of each input, by its path as the study spells it. */
  public Map<String, String> fingerprints() {
    return Collections.unmodifiableMap(fingerprints);
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  public long bytes() {
    return bytes;
  }
}
