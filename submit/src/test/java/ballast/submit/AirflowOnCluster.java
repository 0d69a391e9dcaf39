package ballast.submit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ballast.jobs.io.Location;
import ballast.jobs.results.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The nightly DAG, in a real Airflow against a real spark-submit. */
class AirflowOnCluster {
  private static final String PASSES = "checks=[{metric: argument_distance, at-most: 100}]";
  private static final String FAILS = "checks=[{metric: argument_distance, at-most: 0}]";

  @TempDir static Path folder;
  private static Standalone spark;
  private static String airflow;
  private static Path study;
  private static double timeoutHours = 1;

  @BeforeAll
  static void start() throws Exception {
    airflow = Processes.tool("BALLAST_TEST_AIRFLOW");
    spark = new Standalone(folder);
    study = Files.writeString(folder.resolve("study.yaml"), FaultsOnCluster.STUDY);
    Path logging = folder.resolve("spark-submit");
    Files.writeString(
        logging,
        "#!/bin/sh\necho \"$*\" >>"
            + folder
            + "/submitted\nexec "
            + spark.home
            + "/bin/spark-submit \"$@\"\n");
    assertTrue(logging.toFile().setExecutable(true));
    airflow("db", "migrate").expect(0);
  }

  @AfterAll
  static void stop() {
    if (spark != null) {
      spark.close();
    }
  }

  private static Background airflow(String... arguments) throws IOException {
    Map<String, String> environment = new HashMap<>(spark.environment);
    environment.put("AIRFLOW_HOME", folder.resolve("airflow").toString());
    environment.put("AIRFLOW__CORE__LOAD_EXAMPLES", "False");
    environment.put("AIRFLOW__CORE__DAGS_FOLDER", Path.of("airflow").toAbsolutePath().toString());
    environment.put("BALLAST_DAG_SETTINGS", folder.resolve("ballast.json").toString());
    environment.put("PYTHONDONTWRITEBYTECODE", "1");
    return Background.start(
        folder, environment, Stream.concat(Stream.of(airflow), Arrays.stream(arguments)).toList());
  }

  private static Background night(String date, String mode, String... changes) throws IOException {
    Map<String, Object> settings = new HashMap<>();
    settings.put("jar", Standalone.JAR.toString());
    settings.put("study", study.toString());
    settings.put("results", folder.resolve("nights").toString());
    settings.put("master", spark.url);
    settings.put("deploy_mode", mode);
    settings.put("spark_submit", folder.resolve("spark-submit").toString());
    settings.put("conf", Standalone.SETTINGS);
    settings.put("changes", List.of(changes));
    settings.put("compare", List.of("--threshold", "4"));
    settings.put("retries", 1);
    settings.put("timeout_hours", timeoutHours);
    settings.put("retry_seconds", 0);
    Json.MAPPER.writeValue(folder.resolve("ballast.json").toFile(), settings);
    Files.deleteIfExists(folder.resolve("submitted"));
    return airflow("dags", "test", "ballast_nightly", date);
  }

  /** The verbs that the last night submitted. */
  private static List<String> verbs() throws IOException {
    return Files.readAllLines(folder.resolve("submitted")).stream()
        .map(line -> line.replaceFirst(".*ballast\\.jar (\\w+).*", "$1"))
        .toList();
  }

  private static Stored results(String date) {
    return new Stored(folder.resolve("nights").resolve(date));
  }

  @Test
  void threeNights() throws Exception {
    Stored first = results("2026-03-01");
    try (Background night = night("2026-03-01", "client", PASSES, "description=for {ds}")) {
      night.await("a commit", () -> !first.commits().isEmpty());
      night
          .process()
          .descendants()
          .filter(child -> Standalone.commandLine(child).contains("SparkSubmit"))
          .forEach(ProcessHandle::destroyForcibly);
      night.awaitOutput("resuming with");
      int before = first.commits().size();
      night.await("another commit", () -> first.commits().size() > before);
      spark.killExecutor();
      assertTrue(night.expect(0).contains("Lost executor"), night.output());
    }
    assertEquals(List.of("run", "status", "run", "status"), verbs(), "one retry, for the driver");
    assertEquals(300, first.committedReplicas());
    assertEquals(
        "for 2026-03-01", Cli.manifest(first.directory()).at("/study/description").asText());

    assertTrue(
        night("2026-03-02", "cluster", FAILS, "replicas=4").expect(1).contains("a check failed"));
    assertEquals(List.of("run", "status"), verbs(), "no retry");

    String third = night("2026-03-03", "client", PASSES, "replicas=4").expect(0);
    assertEquals(List.of("run", "status", "compare"), verbs());
    assertTrue(
        Files.readString(folder.resolve("submitted")).contains("compare " + first.directory()));
    assertTrue(third.contains("Passed: 0 of"), third);
  }

  @Test
  @Tag("exhaustive")
  void aTaskThatTimesOutLeavesNoDriverBehind() throws Exception {
    timeoutHours = 20 / 3600.0;
    try {
      night("2026-05-01", "client", "replicas=1e6").expect(1);
    } finally {
      timeoutHours = 1;
    }
    assertEquals(List.of("run", "run"), verbs());
    Location.of(results("2026-05-01").directory() + "/_work/lock").tryLock().orElseThrow().close();
  }

  @Test
  @Tag("exhaustive")
  void anEarlierManifestDoesNotCountAndAChangeFailsTheComparison() throws Exception {
    night("2026-04-01", "client", "replicas=4").expect(0);
    assertTrue(
        night("2026-04-02", "client", "replicas=4", "data.noise-sd=2")
            .expect(1)
            .contains("the comparison with"));
    assertEquals(List.of("run", "status", "compare"), verbs(), "no retry");

    assertTrue(
        night("2026-04-01", "cluster", "loss=misspelt").expect(1).contains("from another run"));
    assertEquals(List.of("run", "status", "run", "status"), verbs());
    Cli.call("status", results("2026-04-01").directory()).expect(0);
  }
}
