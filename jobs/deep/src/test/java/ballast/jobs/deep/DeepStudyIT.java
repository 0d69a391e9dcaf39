package ballast.jobs.deep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ballast.jobs.io.Location;
import ballast.jobs.results.Results;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged plug-in, through the launcher and on executor JVMs. */
class DeepStudyIT {
  private static final Path ROOT = Path.of(System.getProperty("ballast.root"));

  @TempDir static Path folder;
  private static Path study;

  private static Process start(String out, Object... command) throws IOException {
    List<String> words = new ArrayList<>(Arrays.stream(command).map(String::valueOf).toList());
    words.addAll(List.of("run", study.toString(), "--out", out));
    for (String change :
        List.of(
            "replicas=2", "algorithm.epochs=16", "checkpoints=2", "model.parametric-noise=true")) {
      words.addAll(List.of("--set", change));
    }
    return new ProcessBuilder(words)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve(out + ".log").toFile())
        .start();
  }

  private static String finish(String out, Object... command) throws Exception {
    Process process = start(out, command);
    try {
      assertTrue(process.waitFor(5, TimeUnit.MINUTES), "the command hangs");
      String log = Files.readString(folder.resolve(out + ".log"));
      assertEquals(0, process.exitValue(), log);
      return log;
    } finally {
      process.destroyForcibly();
    }
  }

  private static List<Map<String, Object>> table(String out, String name) {
    return Results.open(Location.of(folder.resolve(out).toString())).table(name).rows(1000);
  }

  private static void assertSameAsUndisturbed(String out) {
    for (String name : List.of("replicas", "neighbours", "trajectories")) {
      assertEquals(table("undisturbed", name), table(out, name));
    }
  }

  @BeforeAll
  static void runUndisturbed() throws Exception {
    study = Fixtures.write(folder.resolve("data"));
    finish("undisturbed", ROOT.resolve("ballast"));
  }

  @Test
  void aTinyNetworkLearnsAndIsMeasuredByEpoch() {
    for (Map<String, Object> replica : table("undisturbed", "replicas")) {
      assertTrue(
          (Double) replica.get("robust_test_accuracy") > 0.6
              && (Double) replica.get("argument_distance") > 0,
          replica::toString);
    }
    assertEquals(
        List.of(8L, 16L),
        table("undisturbed", "trajectories").stream()
            .filter(row -> row.get("metric").equals("robust_accuracy_gap"))
            .map(row -> row.get("step"))
            .toList());
  }

  @Test
  void aKilledReplicaResumesFromItsLastWholeEpoch() throws Exception {
    File epochs = folder.resolve("killed/_work/epochs").toFile();
    Process first = start("killed", ROOT.resolve("ballast"));
    try {
      while (!epochs.exists() || epochs.list().length < 4) {
        assertTrue(first.isAlive());
        Thread.sleep(10);
      }
    } finally {
      first.destroyForcibly().waitFor();
    }
    Path damaged = epochs.listFiles()[0].toPath();
    Files.write(damaged, Arrays.copyOf(Files.readAllBytes(damaged), 100));
    assertTrue(finish("killed", ROOT.resolve("ballast")).contains(" after epoch "));
    assertSameAsUndisturbed("killed");
    assertEquals(0, epochs.list().length);
  }

  @Test
  @Tag("exhaustive")
  void onTwoExecutorJvmsWithKryo() throws Exception {
    String home = System.getenv("BALLAST_TEST_SPARK_HOME");
    assumeTrue(home != null, "set BALLAST_TEST_SPARK_HOME to run this test");
    finish(
        "submitted",
        "env",
        "SPARK_HOME=" + home,
        "SPARK_SCALA_VERSION=2.13",
        home + "/bin/spark-submit",
        "--master",
        "local-cluster[2,1,1024]",
        "--conf",
        "spark.ui.enabled=false",
        "--conf",
        "spark.serializer=org.apache.spark.serializer.KryoSerializer",
        "--jars",
        ROOT.resolve("jobs/deep/target/ballast-deep.jar"),
        ROOT.resolve("submit/target/ballast.jar"));
    assertSameAsUndisturbed("submitted");
  }
}
