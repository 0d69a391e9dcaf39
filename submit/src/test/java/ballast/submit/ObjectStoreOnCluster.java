package ballast.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ballast.jobs.results.Json;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Results and models through s3a://, on a SeaweedFS server on loopback with made-up keys. */
@Tag("exhaustive")
class ObjectStoreOnCluster {
  @TempDir static Path folder;
  private static Standalone spark;
  private static Background server;
  private static List<String> settings;
  private static String filer;

  @BeforeAll
  static void start() throws Exception {
    String weed = Processes.tool("BALLAST_TEST_WEED");
    String jars = Processes.tool("BALLAST_TEST_S3_JARS") + "/*";
    Path identities =
        Files.writeString(
            folder.resolve("s3.json"),
            """
            {"identities": [{"name": "test", "actions": ["Admin"],
              "credentials": [{"accessKey": "made-up", "secretKey": "made-up-too"}]}]}
            """);
    List<Object> command =
        new ArrayList<>(
            List.of(
                weed,
                "server",
                "-ip=127.0.0.1",
                "-dir=" + Files.createDirectory(folder.resolve("weed")),
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=20",
                "-s3",
                "-s3.config=" + identities,
                "-s3.port.iceberg=0",
                "-filer.localSocket=" + folder.resolve("filer.sock"),
                "-s3.localSocket=" + folder.resolve("s3.sock")));
    Map<String, Integer> ports = new HashMap<>();
    for (String part : List.of("master", "volume", "filer", "s3")) {
      ports.put(part, Background.freePort());
      command.addAll(
          List.of(
              "-" + part + ".port=" + ports.get(part),
              "-" + part + ".port.grpc=" + Background.freePort()));
    }
    server = Background.start(folder, Map.of(), command);
    server.awaitOutput("Start Seaweed S3 API Server");
    filer = "http://127.0.0.1:" + ports.get("filer") + "/buckets/runs/";
    put("study.yaml", FaultsOnCluster.STUDY);
    String s3a = "spark.hadoop.fs.s3a.";
    settings =
        List.of(
            "spark.driver.extraClassPath=" + jars,
            "spark.executor.extraClassPath=" + jars,
            s3a + "endpoint=http://127.0.0.1:" + ports.get("s3"),
            s3a + "endpoint.region=us-east-1",
            s3a + "path.style.access=true",
            s3a + "aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            s3a + "access.key=made-up",
            s3a + "secret.key=made-up-too");
    spark = new Standalone(folder);
  }

  @AfterAll
  static void stop() {
    if (spark != null) {
      spark.close();
    }
    if (server != null) {
      server.close();
    }
  }

  /** The server's own file interface, so that no code of ours stands between. */
  private static HttpResponse<byte[]> send(HttpRequest.Builder request) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            request.header("Accept", "application/json").build(),
            HttpResponse.BodyHandlers.ofByteArray());
  }

  private static void put(String name, String text) throws Exception {
    assertEquals(
        201,
        send(HttpRequest.newBuilder(URI.create(filer + name))
                .PUT(HttpRequest.BodyPublishers.ofString(text)))
            .statusCode());
  }

  private static byte[] get(String name) throws Exception {
    return send(HttpRequest.newBuilder(URI.create(filer + name))).body();
  }

  private static Background run(String mode) throws IOException {
    return spark.submit(
        mode,
        settings,
        "run",
        "s3a://runs/study.yaml",
        "--out",
        "s3a://runs/out",
        "--set",
        "replicas=600");
  }

  @Test
  void aLiveWriterIsRespectedAndADeadOneIsSucceeded() throws Exception {
    try (Background first = run("client")) {
      first.await(
          "two waves",
          () ->
              Pattern.compile("FullPath\":\"[^\"]*wave-")
                      .matcher(new String(get("out/_work/"), UTF_8))
                      .results()
                      .count()
                  > 1);
      // With no executor the first run lives on, however long the second takes to look.
      spark.killWorker();
      spark.killWorker();
      assertTrue(run("client").expect(Main.BAD_INPUT).contains("another run is writing"));
    }
    assertTrue(
        spark
            .submit("client", settings, "show", "s3a://runs/out")
            .expect(Main.BAD_INPUT)
            .contains("is incomplete"));
    spark.restoreWorkers();
    assertTrue(run("client").expect(0).contains("resuming with"));
    run("cluster").expect(0);
    spark.submit("client", settings, "status", "s3a://runs/out").expect(0);

    Stored copy = new Stored(Files.createDirectory(folder.resolve("copy")));
    Files.write(copy.directory().resolve("manifest.json"), get("out/manifest.json"));
    for (JsonNode table : Cli.manifest(copy.directory()).get("tables")) {
      Files.write(
          Files.createDirectory(copy.directory().resolve(table.asText()))
              .resolve("part-00000.parquet"),
          get("out/" + table.asText() + "/part-00000.parquet"));
    }
    Stored local = new Stored(folder.resolve("local"));
    Cli.run(
            Files.writeString(folder.resolve("study.yaml"), FaultsOnCluster.STUDY),
            local.directory(),
            "replicas=600")
        .expect(0);
    assertEquals(local.tables(), copy.tables());
  }

  @Test
  void executorsReadATableAndTheDriverStoresItsModel() throws Exception {
    Path data = Path.of("studies/seedlings.csv");
    put("table.csv", Files.readString(data));
    spark.restoreWorkers();
    spark
        .submit(
            "client",
            settings,
            "train",
            "--data",
            "s3a://runs/table.csv",
            "--label",
            "survived",
            "--model",
            "s3a://runs/model")
        .expect(0);
    Cli.call("train", "--data", data, "--label", "survived", "--model", folder.resolve("model"))
        .expect(0);
    assertEquals(
        Json.MAPPER.readTree(folder.resolve("model/model.json").toFile()).get("coefficients"),
        Json.MAPPER.readTree(get("model/model.json")).get("coefficients"));
  }
}
