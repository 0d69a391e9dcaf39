package ballast.submit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ballast.common.settings.BadInputException;
import ballast.jobs.io.Location;
import ballast.jobs.results.Json;
import ballast.jobs.results.ResultTable;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a result directory holds, read without the code that wrote it. */
record Stored(Path directory) {
  List<Path> commits() throws IOException {
    Path work = directory.resolve("_work");
    if (!Files.exists(work)) {
      return List.of();
    }
    try (Stream<Path> waves = Files.list(work)) {
      return waves
          .map(wave -> wave.resolve("commit.json"))
          .filter(file -> file.toFile().length() > 0)
          .toList();
    }
  }

  /** A replica that was committed twice counts twice. */
  long committedReplicas() throws IOException {
    long replicas = 0;
    for (Path commit : commits()) {
      for (JsonNode entry : Json.MAPPER.readTree(commit.toFile()).get("entries")) {
        replicas += entry.at("/slice/count").asLong();
      }
    }
    return replicas;
  }

  /** Boxed doubles are equal only if their bits are. */
  Map<String, List<Map<String, Object>>> tables() throws IOException {
    Map<String, List<Map<String, Object>>> tables = new TreeMap<>();
    Cli.manifest(directory)
        .get("tables")
        .forEach(name -> tables.put(name.asText(), Cli.table(directory, name.asText())));
    return tables;
  }

  /** The tables are those of the undisturbed run, and no replica was committed again. */
  void assertEqualTo(Stored undisturbed) throws IOException {
    assertEquals(undisturbed.tables(), tables());
    assertEquals(undisturbed.committedReplicas(), committedReplicas());
  }

  /** Our reader refuses a partial result, and a table that any reader can open is whole. */
  void assertNothingPartialIsReadable(Stored undisturbed) throws IOException {
    Map<String, List<Map<String, Object>>> whole = undisturbed.tables();
    if (Cli.call("show", directory).status() == Main.DONE) {
      assertEquals(whole, tables());
      assertTrue(Files.readString(directory.resolve("report.html")).strip().endsWith("</html>"));
    } else {
      Cli.call("status", directory).expect(Main.FAILURE);
    }
    for (String name : whole.keySet()) {
      List<Map<String, Object>> rows;
      try {
        rows =
            new ResultTable(Location.of(directory + "/" + name + "/part-00000.parquet"))
                .rows(Integer.MAX_VALUE);
      } catch (BadInputException unreadable) {
        continue;
      }
      assertEquals(whole.get(name), rows);
    }
  }
}
