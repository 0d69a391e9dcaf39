package ballast.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** A program that a test has started, with all its output in one file. */
record Background(Process process, Path log) implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(8);

  static Background start(Path folder, Map<String, String> environment, List<?> words)
      throws IOException {
    Path log = Files.createTempFile(folder, "process", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(words.stream().map(String::valueOf).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    return new Background(builder.start(), log);
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  /** Waits, while the program lives, until the condition holds. */
  void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (boolean alive = true; !condition.call(); alive = process.isAlive()) {
      if (!alive || System.nanoTime() > deadline) {
        throw new AssertionError("never saw " + what + ":\n" + output());
      }
      Thread.sleep(20);
    }
  }

  void awaitOutput(String text) throws Exception {
    await(text, () -> output().contains(text));
  }

  int status() throws Exception {
    try {
      await("the end", () -> !process.isAlive());
      return process.exitValue();
    } finally {
      close();
    }
  }

  /** Waits for the end, and returns the output. */
  String expect(int status) throws Exception {
    assertEquals(status, status(), output());
    return output();
  }

  /** Kills the program and all that it started. */
  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
