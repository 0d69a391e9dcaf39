package ballast.submit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each reference is met within four combined standard errors. A correct implementation with other
 * random streams would miss a given one about once in 10⁴ runs.
 */
class BundledStudiesTest {
  @TempDir Path out;

  private void assertReferencesHold(String name, int count) {
    assertTrue(Cli.run(name, out).expect(0).out().contains(count + " of " + count + " passed"));
  }

  @Test
  void attackErrorReproducesTable1() {
    assertReferencesHold("attack-error", 12);
  }

  @Test
  void anAttackRaisesTheDistance() {
    assertReferencesHold("attack-radius", 3);
  }

  @Test
  void injectionCutsTheDistanceAtAPriceInRisk() {
    assertReferencesHold("injection", 4);
    double[] expected = {0.340, 0.348, 0.391, 0.397};
    for (int cell = 0; cell < 4; cell++) {
      // These references have three decimals, and as many replicas as we have, so our error too.
      double tolerance =
          0.0005 + 4 * Math.sqrt(2) * Cli.summary(out, "population_risk", "se")[cell];
      assertEquals(expected[cell], Cli.summary(out, "population_risk", "mean")[cell], tolerance);
    }
  }

  @Test
  void theTemplateRunsFromACopy() throws IOException {
    Path copy =
        Files.writeString(
            out.resolve("mine.yaml"), Cli.call("studies", "own-data").expect(0).out());
    Cli.run(copy, out.resolve("results")).expect(0);
    assertTrue(Cli.summary(out.resolve("results"), "population_risk", "max")[0] < Math.log(2));
  }

  @Test
  void everyStudyInTheFolderIsListedAndPlans() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("studies"))) {
      assertEquals(
          files
              .map(file -> file.getFileName().toString())
              .filter(name -> name.endsWith(".yaml"))
              .collect(Collectors.toSet()),
          Cli.call("studies")
              .expect(0)
              .out()
              .lines()
              .map(line -> line.replaceFirst(" .*", ".yaml"))
              .collect(Collectors.toSet()));
    }
    Cli.call("plan", "own-pipeline").expectRefusal("holds no MLlib Pipeline");
    BundledStudies.NAMES.stream()
        .filter(name -> !name.equals("own-pipeline"))
        .forEach(name -> Cli.call("plan", name).expect(0));
  }

  @Test
  void robustLogisticRegressionRunsOnAdultAsItIs() {
    Cli run =
        Cli.run(
                "own-data",
                out,
                "data.path=" + Cli.realTable("adult-train.csv.gz"),
                "data.label=income",
                "data.n=2000",
                "replicas=8")
            .expect(0);
    assertTrue(
        run.err().contains("32,561 rows, 105 features; label 'income': '>50K' is +1"), run.err());
    double[] risks = Cli.summary(out, "population_risk", "mean");
    // A converged fit on all rows has a log loss of 0.32, and the majority class alone 0.55.
    assertTrue(
        0.31 < risks[0] && risks[0] < risks[1] && risks[1] < risks[2] && risks[2] < 0.45,
        Arrays.toString(risks));
    assertTrue(
        Arrays.stream(Cli.summary(out, "argument_distance", "min"))
            .allMatch(distance -> distance > 0));
  }

  @Test
  void schemasAndSemicolonsAreReadFromTheRealTables() {
    Cli adult =
        Cli.call(
            "plan",
            "own-data",
            "--set",
            "data.path=" + Cli.realTable("adult-train.csv.gz"),
            "--set",
            "data.label=income",
            "--set",
            "data.schema=" + Cli.realTable("adult.schema.yaml"));
    assertTrue(adult.expect(0).err().contains("104 features"), adult.err());
    Cli wine =
        Cli.call(
            "plan",
            "own-data",
            "--set",
            "data.path=" + Cli.realTable("winequality-white.csv"),
            "--set",
            "data.label=quality",
            "--set",
            "loss=squared");
    assertTrue(wine.expect(0).err().contains("4,898 rows, 11 features"), wine.err());
  }
}
