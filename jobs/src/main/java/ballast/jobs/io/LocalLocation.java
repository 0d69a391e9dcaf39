package ballast.jobs.io;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.LocalInputFile;
import org.jspecify.annotations.Nullable;

/** A path on this machine. */
record LocalLocation(Path path) implements Location {
  /** Closing any channel to a file drops this process's lock on it, so never open a second one. */
  private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

  @Override
  public String name() {
    return String.valueOf(path.getFileName());
  }

  @Override
  public boolean exists() {
    return Files.exists(path);
  }

  @Override
  public boolean isFolder() {
    return Files.isDirectory(path);
  }

  @Override
  public List<Location> children() throws IOException {
    try (Stream<Path> entries = Files.list(path)) {
      return entries.sorted().<Location>map(LocalLocation::new).toList();
    }
  }

  @Override
  public InputStream open() throws IOException {
    return Files.newInputStream(path);
  }

  @Override
  public InputFile asParquet() {
    return new LocalInputFile(path);
  }

  @Override
  public Source sibling(String other) {
    Source given = Source.of(other);
    return given instanceof LocalLocation local
        ? new LocalLocation(path.resolveSibling(local.path))
        : given;
  }

  @Override
  public Location child(String name) {
    return new LocalLocation(path.resolve(name));
  }

  @Override
  public OutputStream create() throws IOException {
    createParent();
    FileOutputStream file = new FileOutputStream(path.toFile());
    return new BufferedOutputStream(file, 1 << 16) {
      @Override
      public void close() throws IOException {
        try (file) {
          if (file.getFD().valid()) {
            flush();
            file.getFD().sync();
          }
        }
      }
    };
  }

  @Override
  public void delete() throws IOException {
    Files.deleteIfExists(path);
  }

  @Override
  public Optional<Lock> tryLock() throws IOException {
    Path real = createParent().toRealPath().resolve(name());
    if (!LOCKED.add(real)) {
      return Optional.empty();
    }
    FileChannel channel = null;
    boolean held = false;
    try {
      channel = FileChannel.open(real, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      held = channel.tryLock() != null;
      FileChannel opened = channel;
      return held ? Optional.of(() -> release(real, opened)) : Optional.empty();
    } finally {
      if (!held) {
        release(real, channel);
      }
    }
  }

  private static void release(Path real, @Nullable FileChannel channel) throws IOException {
    try (channel) {
      LOCKED.remove(real);
    }
  }

  private Path createParent() throws IOException {
    Path parent = requireNonNull(path.toAbsolutePath().getParent());
    return Files.isDirectory(parent) ? parent : Files.createDirectories(parent);
  }

  @Override
  public String address() {
    return "file:" + path.toAbsolutePath().normalize();
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
