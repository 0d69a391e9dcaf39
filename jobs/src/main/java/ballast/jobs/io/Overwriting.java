package ballast.jobs.io;

import ballast.common.settings.Internal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

/** Keeps a new file from destroying what it should not. */
@Internal
public final class Overwriting {
  /** Writes a whole file to the place that it is given. */
  @FunctionalInterface
  public interface Contents {
    void writeTo(Location place) throws IOException;
  }

  private Overwriting() {}

  /** Whether two paths lead to one existing file, through whatever links. */
  public static boolean isSameFile(Source one, Source other) throws IOException {
    if (one instanceof LocalLocation a && other instanceof LocalLocation b) {
      return Files.isSameFile(a.path(), b.path());
    }
    return one instanceof HadoopLocation a
        && other instanceof HadoopLocation b
        && a.system().makeQualified(a.path()).equals(b.system().makeQualified(b.path()));
  }

  /**
   * A local file is written aside and then moved, so a failure leaves what was there. Other file
   * systems may not rename atomically, and are written in place.
   */
  public static void write(Location file, Contents contents) throws IOException {
    if (!(file instanceof LocalLocation local)
        || (local.exists() && !Files.isRegularFile(local.path()))) {
      contents.writeTo(file);
      return;
    }
    Path target = local.exists() ? local.path().toRealPath() : local.path();
    Path aside = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
    try {
      if (local.exists()) {
        createLike(target, aside);
      }
      contents.writeTo(new LocalLocation(aside));
      Files.move(aside, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      if (Files.exists(aside)) {
        Files.delete(aside);
      }
    }
  }

  /** A file that only its owner could read must stay so. */
  private static void createLike(Path old, Path fresh) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(old, PosixFileAttributeView.class);
    if (view != null) {
      Files.setPosixFilePermissions(Files.createFile(fresh), view.readAttributes().permissions());
    }
  }
}
