package ballast.jobs.results;

import ballast.common.audit.Scores;
import ballast.common.measure.ReplicaResult;
import ballast.common.settings.Internal;
import ballast.jobs.io.Location;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/**
 * The finished replicas under {@code _work/}. A wave is a folder of its own with the results, and
 * then a commit file with their checksum. A wave that lacks either, whole, does not count.
 */
@Internal
public final class WorkLog {
  private static final String WAVE = "wave-";
  private static final String DATA = "replicas.bin";
  private static final String COMMIT = "commit.json";

  record Entry(Slice slice, int length) {}

  record Commit(long crc32, Set<String> kernels, double computeSeconds, List<Entry> entries) {}

  private record Stored(Slice slice, Location file, long offset, int length, long crc32) {}

  private final WaveReader reader = new WaveReader();

  private final Location folder;
  private final Location.Lock lock;
  private final Map<String, NavigableMap<Long, Stored>> byCell = new HashMap<>();
  private final Set<String> kernels = new TreeSet<>();
  private double computeSeconds;

  WorkLog(Location folder, Location.Lock lock) throws IOException {
    this.folder = folder;
    this.lock = lock;
    for (Location wave : folder.children()) {
      if (wave.name().startsWith(WAVE)) {
        indexIfWhole(wave);
      }
    }
  }

  private void indexIfWhole(Location wave) throws IOException {
    if (!wave.child(COMMIT).exists() || !wave.child(DATA).exists()) {
      return;
    }
    try (CheckedInputStream data = new CheckedInputStream(wave.child(DATA).open(), new CRC32())) {
      Commit commit = Json.MAPPER.readValue(wave.child(COMMIT).bytes(), Commit.class);
      List<Long> checksums = new ArrayList<>();
      for (Entry entry : commit.entries()) {
        checksums.add(crc32(data.readNBytes(entry.length())));
      }
      if (commit.crc32() == data.getChecksum().getValue()) {
        index(wave, commit, checksums.iterator());
      }
    } catch (JsonProcessingException ignored) {
      // A commit file that was cut short: the wave is computed again.
    }
  }

  static long crc32(byte[] bytes) {
    CRC32 checksum = new CRC32();
    checksum.update(bytes);
    return checksum.getValue();
  }

  private void index(Location wave, Commit commit, Iterator<Long> checksums) {
    Location file = wave.child(DATA);
    kernels.addAll(commit.kernels());
    computeSeconds += commit.computeSeconds();
    long offset = 0;
    for (Entry entry : commit.entries()) {
      long checksum = checksums.next();
      NavigableMap<Long, Stored> stored = stored(entry.slice().cell());
      Map.Entry<Long, Stored> before = stored.lowerEntry(entry.slice().end());
      // A replica can be here twice if a damaged wave was computed again and then restored.
      if (before == null || before.getValue().slice().end() <= entry.slice().first()) {
        stored.put(
            entry.slice().first(),
            new Stored(entry.slice(), file, offset, entry.length(), checksum));
      }
      offset += entry.length();
    }
  }

  private NavigableMap<Long, Stored> stored(String cell) {
    return byCell.computeIfAbsent(cell, unused -> new TreeMap<>());
  }

  /** Stores a wave: each slice's results as {@link ReplicaCodec} wrote them. */
  public void commit(Map<Slice, byte[]> results, Set<String> kernelsUsed, double seconds)
      throws IOException {
    lock.confirm();
    Location wave = folder.child(WAVE + UUID.randomUUID());
    CRC32 checksum = new CRC32();
    List<Entry> entries = new ArrayList<>();
    try (OutputStream out = wave.child(DATA).create()) {
      for (Map.Entry<Slice, byte[]> result : results.entrySet()) {
        out.write(result.getValue());
        checksum.update(result.getValue());
        entries.add(new Entry(result.getKey(), result.getValue().length));
      }
    }
    Commit commit = new Commit(checksum.getValue(), kernelsUsed, seconds, entries);
    wave.child(COMMIT).write(Json.MAPPER.writeValueAsBytes(commit));
    index(wave, commit, results.values().stream().map(WorkLog::crc32).iterator());
  }

  /** The gaps among a cell's first replicas. */
  List<Slice> missing(String cell, long replicas) {
    List<Slice> gaps = new ArrayList<>();
    long next = 0;
    for (Stored stored : stored(cell).headMap(replicas).values()) {
      if (stored.slice().first() > next) {
        gaps.add(new Slice(cell, next, stored.slice().first() - next));
      }
      next = stored.slice().end();
    }
    if (next < replicas) {
      gaps.add(new Slice(cell, next, replicas - next));
    }
    return gaps;
  }

  /** How many of a cell's replicas there are before the first gap. */
  long finished(String cell) {
    return missing(cell, Long.MAX_VALUE).get(0).first();
  }

  Set<String> kernels() {
    return kernels;
  }

  double computeSeconds() {
    return computeSeconds;
  }

  Replicas read(String cell) {
    return new Replicas(stored(cell).values().iterator());
  }

  /** A cell's results in order, one slice in memory at a time. */
  final class Replicas {
    private final Iterator<Stored> slices;
    private DataInputStream current = new DataInputStream(InputStream.nullInputStream());

    private Replicas(Iterator<Stored> slices) {
      this.slices = slices;
    }

    ReplicaResult next() throws IOException {
      return ReplicaCodec.read(input());
    }

    Scores nextScores() throws IOException {
      return Scores.read(input());
    }

    private DataInput input() throws IOException {
      if (current.available() == 0) {
        Stored stored = slices.next();
        byte[] bytes = reader.read(stored.file(), stored.offset(), stored.length());
        if (crc32(bytes) != stored.crc32()) {
          throw new IOException(stored.file() + " was damaged during the run");
        }
        current = new DataInputStream(new ByteArrayInputStream(bytes));
      }
      return current;
    }
  }
}
