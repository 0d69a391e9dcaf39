package ballast.jobs.results;

import ballast.common.audit.Scores;
import ballast.common.measure.ReplicaResult;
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
import java.util.Optional;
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
public final class WorkLog {
  private static final String WAVE = "wave-";
  private static final String DATA = "replicas.bin";
  private static final String COMMIT = "commit.json";

  record Entry(Slice slice, int length) {}

  record Commit(long crc32, Set<String> kernels, double computeSeconds, List<Entry> entries) {}

  private record Stored(Slice slice, Location file, long offset, int length) {}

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
        readCommit(wave).ifPresent(commit -> index(wave, commit));
      }
    }
  }

  private static Optional<Commit> readCommit(Location wave) throws IOException {
    if (!wave.child(COMMIT).exists() || !wave.child(DATA).exists()) {
      return Optional.empty();
    }
    try (CheckedInputStream data = new CheckedInputStream(wave.child(DATA).open(), new CRC32())) {
      Commit commit = Json.MAPPER.readValue(wave.child(COMMIT).bytes(), Commit.class);
      data.transferTo(OutputStream.nullOutputStream());
      return Optional.of(commit).filter(whole -> whole.crc32() == data.getChecksum().getValue());
    } catch (JsonProcessingException cutShort) {
      return Optional.empty();
    }
  }

  private void index(Location wave, Commit commit) {
    kernels.addAll(commit.kernels());
    computeSeconds += commit.computeSeconds();
    long offset = 0;
    for (Entry entry : commit.entries()) {
      NavigableMap<Long, Stored> stored = stored(entry.slice().cell());
      Map.Entry<Long, Stored> before = stored.lowerEntry(entry.slice().end());
      // A replica can be here twice if a damaged wave was computed again and then restored.
      if (before == null || before.getValue().slice().end() <= entry.slice().first()) {
        stored.put(
            entry.slice().first(),
            new Stored(entry.slice(), wave.child(DATA), offset, entry.length()));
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
    index(wave, commit);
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
  static final class Replicas {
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
        try (InputStream in = stored.file().open()) {
          in.skipNBytes(stored.offset());
          current = new DataInputStream(new ByteArrayInputStream(in.readNBytes(stored.length())));
        }
      }
      return current;
    }
  }
}
