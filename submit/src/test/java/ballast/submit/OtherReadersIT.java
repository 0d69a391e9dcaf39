package ballast.submit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Results as programs that know nothing of Ballast see them. */
class OtherReadersIT {
  @TempDir Path folder;

  private Path results(String... changes) throws IOException {
    Path out = folder.resolve("out");
    Cli.run(Files.writeString(folder.resolve("study.yaml"), Cli.SMALL), out, changes).expect(0);
    return out;
  }

  @Test
  void pandasAndDuckDbOpenTheTables() throws Exception {
    String python = Processes.tool("BALLAST_TEST_PYTHON");
    results();
    String script =
        """
        import duckdb, pandas
        rows = pandas.read_parquet("out/replicas")
        print(len(rows), rows.data_n.dtype, rows.attack_radius.dtype)
        print(duckdb.sql("select sum(count) from 'out/summary/*.parquet' where metric = 'train_risk'").fetchone()[0])
        """;
    assertEquals(
        "12 int64 float64\n12\n",
        new Processes(folder).run(Map.of(), python, "-c", script).expect(0).out());
  }

  /** The page's body after its script has run. */
  private String rendered(Path results) throws Exception {
    List<Object> command =
        new ArrayList<>(
            List.of(
                Processes.tool("BALLAST_TEST_CHROMIUM"),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + folder.resolve("profile"),
                "--dump-dom"));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    command.add(results.resolve("report.html").toUri());
    String page = new Processes(folder).run(Map.of(), command.toArray()).expect(0).out();
    return page.substring(page.indexOf("<main>"), page.indexOf("</main>"));
  }

  @Test
  void aBrowserDrawsATradeOffCurveForEachAudit() throws Exception {
    Path out = folder.resolve("out");
    Cli.run(
            "audit-all",
            out,
            "cases=null",
            "algorithm=[noisy-gd, sgd]",
            "audit={runs: 1000, confidence: 0.999999}")
        .expect(Main.CHECK_FAILED);
    String body = rendered(out);
    assertEquals(2, Pattern.compile("<svg").matcher(body).results().count());
    assertTrue(
        body.contains("Flagged. algorithm.kind=sgd") && body.contains("<h2>Study</h2>"), body);
  }

  @Test
  void aBrowserDrawsEachMetricAlongEachAxisAndShowsMarkupAsText() throws Exception {
    String body =
        rendered(results("name=<b>bold</b>", "loss=[squared, absolute]", "checkpoints=4"));

    assertTrue(body.contains("<h1>&lt;b&gt;bold&lt;/b&gt;</h1>"));
    assertEquals(
        7 * 3,
        Pattern.compile("<svg").matcher(body).results().count(),
        "seven metrics, along two axes and during training");
    assertTrue(body.contains("<h2>Study</h2>"), "the script ran to its end");
  }
}
