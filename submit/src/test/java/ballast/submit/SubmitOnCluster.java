package ballast.submit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import ballast.jobs.results.Json;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each job, and {@code train}, through spark-submit on a standalone master. */
class SubmitOnCluster {
  static final Map<String, String> STUDIES =
      Map.of(
          "stability",
          Cli.SMALL,
          "excess-risk",
          "{name: risk, job: excess-risk, replicas: 8, data: {kind: sign-linear, n: [500, 2000], d:"
              + " 5}, loss: linear, privacy: {epsilon: 1, delta: 1e-6}, algorithm: [snowball-sgd,"
              + " dp-sgd]}",
          "audit",
          "{name: audit, job: audit, privacy: {epsilon: 1, delta: 1e-5}, algorithm: noisy-gd,"
              + " audit: {runs: 5000, confidence: 0.999999}}");

  @TempDir static Path shared;
  private static Standalone spark;

  @TempDir Path folder;

  @BeforeAll
  static void start() throws Exception {
    spark = new Standalone(shared);
  }

  @AfterAll
  static void stop() {
    if (spark != null) {
      spark.close();
    }
  }

  private List<JsonNode> assertSameAsLocal(String text, String mode, String... settings)
      throws Exception {
    Path study = Files.writeString(folder.resolve("study.yaml"), text);
    Stored local = new Stored(folder.resolve("local"));
    Stored out = new Stored(folder.resolve("out"));
    spark
        .submit(mode, logged(settings), "run", study, "--out", out.directory(), "--run-id", "this")
        .expect(0);
    Cli.call("status", out.directory(), "--run-id", "this").expect(0);
    Cli.run(study, local.directory()).expect(0);
    out.assertEqualTo(local);
    return events();
  }

  private List<String> logged(String... settings) throws IOException {
    return Stream.concat(
            Stream.of(
                "spark.eventLog.enabled=true",
                "spark.eventLog.compress=false",
                "spark.eventLog.rolling.enabled=false",
                "spark.eventLog.dir=" + Files.createDirectory(folder.resolve("events"))),
            Arrays.stream(settings))
        .toList();
  }

  private List<JsonNode> events() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("events"))) {
      Path log =
          files
              .filter(file -> file.getFileName().toString().startsWith("app-"))
              .findFirst()
              .orElseThrow();
      return Json.MAPPER.readerFor(JsonNode.class).<JsonNode>readValues(log.toFile()).readAll();
    }
  }

  private static List<String> values(List<JsonNode> events, String event, String pointer) {
    return events.stream()
        .filter(each -> each.get("Event").asText().equals("SparkListener" + event))
        .map(each -> each.at(pointer).asText())
        .toList();
  }

  @Test
  void inClientModeWithNamesInSparksUi() throws Exception {
    List<JsonNode> events = assertSameAsLocal(STUDIES.get("excess-risk"), "client");
    assertEquals(List.of("ballast risk"), values(events, "ApplicationStart", "/App Name"));
    assertEquals(
        "risk, wave 1", values(events, "JobStart", "/Properties/spark.job.description").get(0));
  }

  @Test
  void inClusterModeWithKryoButNoModuleFlags() throws Exception {
    assertSameAsLocal(STUDIES.get("audit"), "cluster", Standalone.KRYO);
  }

  static Stream<Arguments> everyWay() {
    return Stream.of("stability", "excess-risk", "audit", "train")
        .flatMap(
            job ->
                Stream.of("client", "cluster")
                    .flatMap(
                        mode -> Stream.of(false, true).map(kryo -> arguments(job, mode, kryo))));
  }

  @ParameterizedTest
  @MethodSource("everyWay")
  @Tag("exhaustive")
  void inEveryWay(String job, String mode, boolean kryo) throws Exception {
    String flags =
        "spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1 @"
            + Path.of("conf/jvm.options").toAbsolutePath();
    String[] settings = kryo ? new String[] {Standalone.KRYO, flags} : new String[0];
    if (job.equals("train")) {
      assertTrainsAsLocally(mode, settings);
    } else {
      assertSameAsLocal(STUDIES.get(job), mode, settings);
    }
    assertEquals(
        kryo,
        values(events(), "EnvironmentUpdate", "/Spark Properties/spark.serializer")
            .get(0)
            .contains("Kryo"));
  }

  /** The rows stay on the executors, so every step is a Spark job. */
  private void assertTrainsAsLocally(String mode, String... settings) throws Exception {
    Path data = Path.of("studies/seedlings.csv").toAbsolutePath();
    Path schema =
        Files.writeString(
            folder.resolve("schema.yaml"),
            Cli.call("schema", "--data", data, "--label", "survived").expect(0).out());
    Function<String, Object[]> train =
        model ->
            new Object[] {
              "train",
              "--data",
              data,
              "--label",
              "survived",
              "--schema",
              schema,
              "--epsilon",
              2,
              "--delta",
              1e-5,
              "--insecure-seed",
              1,
              "--algorithm",
              "noisy-gd",
              "--set",
              "algorithm.steps=10",
              "--model",
              folder.resolve(model)
            };
    spark
        .submit(
            mode,
            logged(ArrayUtils.add(settings, "spark.ballast.maxLocalBytes=1")),
            train.apply("out"))
        .expect(0);
    Cli.call(train.apply("local")).expect(0);
    JsonNode expected =
        Json.MAPPER.readTree(folder.resolve("local/model.json").toFile()).get("coefficients");
    assertFalse(expected.isEmpty());
    assertEquals(
        expected,
        Json.MAPPER.readTree(folder.resolve("out/model.json").toFile()).get("coefficients"));
    List<String> jobs = values(events(), "JobStart", "/Properties/spark.job.description");
    assertTrue(jobs.size() > 10 && jobs.stream().allMatch("ballast train"::equals), jobs::toString);
  }

  /** Speculation is made so eager that it happens. */
  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  @Tag("exhaustive")
  void cellsThatDifferAThousandfoldInCostShareBothExecutors(boolean dynamic, boolean speculation)
      throws Exception {
    List<JsonNode> events =
        assertSameAsLocal(
            FaultsOnCluster.STUDY
                .replace("steps: 800", "steps: [4, 4000]")
                .replace("replicas: 150", "replicas: 60"),
            "client",
            "spark.dynamicAllocation.enabled=" + dynamic,
            "spark.dynamicAllocation.shuffleTracking.enabled=true",
            "spark.speculation=" + speculation,
            "spark.speculation.quantile=0.1",
            "spark.speculation.multiplier=0.1",
            "spark.speculation.efficiency.enabled=false");
    assertEquals(2, Set.copyOf(values(events, "TaskEnd", "/Task Info/Executor ID")).size());
    assertEquals(
        speculation, values(events, "TaskStart", "/Task Info/Speculative").contains("true"));
  }
}
