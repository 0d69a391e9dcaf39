package ballast.submit;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real standalone Spark on loopback: a master, and two workers with room for a driver. */
final class Standalone implements AutoCloseable {
  static final Path JAR = Processes.ROOT.resolve("submit/target/ballast.jar");
  static final String KRYO = "spark.serializer=org.apache.spark.serializer.KryoSerializer";

  /** JVMs that compute no replicas start sooner without the optimising compiler. */
  static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  static final Map<String, String> SETTINGS =
      Map.of(
          "spark.ui.enabled", "false",
          "spark.master.rest.enabled", "false",
          "spark.executor.cores", "1",
          "spark.cores.max", "2",
          "spark.driver.extraJavaOptions", QUICK_START,
          "spark.standalone.submit.waitAppCompletion", "true");

  final String home = Processes.tool("BALLAST_TEST_SPARK_HOME");
  final String url;
  final Map<String, String> environment =
      Map.of(
          "SPARK_HOME",
          home,
          "SPARK_SCALA_VERSION",
          "2.13",
          "SPARK_LOCAL_IP",
          "127.0.0.1",
          "SPARK_DAEMON_JAVA_OPTS",
          QUICK_START + " -Dspark.master.rest.enabled=false");

  private final Path folder;
  private final Background master;
  private final List<Background> workers = new ArrayList<>();
  private int workersStarted;

  Standalone(Path folder) throws Exception {
    this.folder = folder;
    int port = Background.freePort();
    url = "spark://127.0.0.1:" + port;
    master = daemon("master.Master", "127.0.0.1", "--port", port);
    boolean started = false;
    try {
      master.awaitOutput("ALIVE");
      restoreWorkers();
      started = true;
    } finally {
      if (!started) {
        close();
      }
    }
  }

  private Background daemon(String name, String host, Object... options) throws IOException {
    List<Object> command =
        new ArrayList<>(
            List.of(
                home + "/bin/spark-class",
                "org.apache.spark.deploy." + name,
                "--host",
                host,
                "--webui-port",
                0));
    command.addAll(List.of(options));
    return Background.start(folder, environment, command);
  }

  void restoreWorkers() throws Exception {
    while (workers.size() < 2) {
      // Spark speculates only on another host, so each worker has a loopback address of its own.
      workers.add(
          daemon(
              "worker.Worker",
              "127.0.0." + ++workersStarted,
              "-c",
              2,
              "-m",
              "3g",
              "-d",
              Files.createTempDirectory(folder, "worker"),
              url));
    }
    for (Background worker : workers) {
      worker.awaitOutput("Successfully registered");
    }
  }

  /** Starts spark-submit. Each setting is {@code key=value}. */
  Background submit(String mode, List<String> settings, Object... arguments) throws IOException {
    List<Object> command =
        new ArrayList<>(
            List.of(home + "/bin/spark-submit", "--master", url, "--deploy-mode", mode));
    SETTINGS.forEach((key, value) -> command.addAll(List.of("--conf", key + "=" + value)));
    settings.forEach(setting -> command.addAll(List.of("--conf", setting)));
    command.add(JAR);
    command.addAll(List.of(arguments));
    return Background.start(folder, environment, command);
  }

  List<ProcessHandle> executors() {
    return workers.stream()
        .flatMap(worker -> worker.process().descendants())
        .filter(child -> commandLine(child).contains("CoarseGrainedExecutorBackend"))
        .toList();
  }

  /** Java's own account of a command line is cut at 4 KiB. */
  static String commandLine(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"));
    } catch (IOException gone) {
      return "";
    }
  }

  void killExecutor() {
    assertTrue(executors().get(0).destroyForcibly());
  }

  /** Kills a worker with its executors, as when its machine vanishes. */
  void killWorker() {
    workers.remove(0).close();
  }

  @Override
  public void close() {
    workers.forEach(Background::close);
    master.close();
  }
}
