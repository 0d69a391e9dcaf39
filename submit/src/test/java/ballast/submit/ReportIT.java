package ballast.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

/** The report, in a real browser. */
class ReportIT {
  /** Presses every download button, and puts what it would save into the page. */
  private static final String PRESS_ALL =
      """
      <script>
      window.Blob = class { constructor([text]) { this.text = text; } };
      URL.createObjectURL = blob => { add(main, "samp", encodeURIComponent(blob.text)); return ""; };
      HTMLAnchorElement.prototype.click = () => {};
      document.querySelectorAll("button").forEach(button => button.click());
      </script>
      """;

  @TempDir Path folder;

  private Path results(String... changes) throws IOException {
    Path out = folder.resolve("out");
    Cli.run(Files.writeString(folder.resolve("study.yaml"), Cli.SMALL), out, changes).expect(0);
    return out;
  }

  /** The page's body after its script, and then the test's, have run. */
  private String rendered(Path results, String script) throws Exception {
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
    command.add(
        Files.writeString(
                folder.resolve("page.html"),
                Files.readString(results.resolve("report.html")) + script)
            .toUri());
    String page = new Processes(folder).run(Map.of(), command.toArray()).expect(0).out();
    String body = page.substring(page.indexOf("<main>"), page.indexOf("</main>"));
    assertTrue(body.contains("<h2>Study</h2>"), "the script ran to its end");
    return body;
  }

  private static List<String> found(String pattern, String body) {
    return Pattern.compile(pattern).matcher(body).results().map(match -> match.group(1)).toList();
  }

  @Test
  void anAuditOpensWithItsVerdictAndDrawsEachTradeOff() throws Exception {
    Path out = folder.resolve("out");
    Cli.run(
            "audit-all",
            out,
            "cases=null",
            "algorithm=[noisy-gd, sgd]",
            "audit={runs: 1000, confidence: 0.999999}")
        .expect(Main.CHECK_FAILED);
    String body = rendered(out, "");
    assertEquals(2, found("(<svg)", body).size());
    assertTrue(
        body.contains("<li>1 of 2 privacy claims are refuted")
            && body.contains("Flagged. algorithm.kind=sgd"),
        body);
  }

  @Test
  void itOpensWithTheContrastInWordsAndShowsMarkupAsText() throws Exception {
    Path out = results("name=<b>bold</b>", "metrics=train_risk", "checkpoints=4");
    String body = rendered(out, "");
    double[] risks = Cli.summary(out, "train_risk", "mean");
    assertTrue(body.contains("<h1>&lt;b&gt;bold&lt;/b&gt;</h1>"));
    String sentence = found("<li>(.*?)</li>", body).get(0);
    assertTrue(
        sentence.startsWith("Changing attack.radius from 0.1 to 0.3 raises train_risk")
            && sentence.contains("over 6 paired"),
        sentence);
    assertEquals(
        risks[1] - risks[0],
        Double.parseDouble(found("difference is (\\S+)", sentence).get(0)),
        0.001);
    assertEquals(
        6 + 7 + 1,
        found("(<svg)", body).size(),
        "the metrics that move along the axis and in training, and the boxes");
  }

  @Test
  void plotsAndTablesDownloadWithUsersTextAsText() throws Exception {
    String hostile = "=a_<b>&%\\x.csv";
    Path plain = Files.copy(Path.of("studies/seedlings.csv"), folder.resolve("plain.csv"));
    Files.copy(plain, folder.resolve(hostile));
    Path study =
        Files.writeString(
            folder.resolve("files.yaml"),
            Cli.SMALL
                .replace(
                    "{kind: gaussian-linear, n: 50, d: 3}",
                    "{kind: file, path: [plain.csv, '" + hostile + "'], label: survived, n: 50}")
                .replace("squared", "logistic"));
    Cli.run(study, folder.resolve("out")).expect(0);
    List<String> files =
        found("<samp>(.*?)</samp>", rendered(folder.resolve("out"), PRESS_ALL)).stream()
            .map(text -> URLDecoder.decode(text, UTF_8))
            .toList();

    Document plot =
        DocumentBuilderFactory.newDefaultNSInstance()
            .newDocumentBuilder()
            .parse(new ByteArrayInputStream(files.get(0).getBytes(UTF_8)));
    assertEquals("http://www.w3.org/2000/svg", plot.getDocumentElement().getNamespaceURI());
    assertTrue(
        plot.getElementsByTagName("path").getLength() > 5
            && plot.getDocumentElement().getTextContent().contains(hostile.substring(1)));
    String csv =
        files.stream()
            .filter(file -> file.startsWith("\"metric\",\"data.path\""))
            .findFirst()
            .orElseThrow();
    assertTrue(csv.contains("\"'" + hostile + "\""), csv);
    assertEquals(
        Cli.summary(folder.resolve("out"), "argument_distance", "mean")[0],
        Double.parseDouble(csv.lines().toList().get(1).split(",", -1)[3]));
    assertTrue(
        files
            .get(files.size() - 1)
            .contains("=a\\_\\textless{}b\\textgreater{}\\&\\%\\textbackslash{}x.csv & "),
        files.get(files.size() - 1));
  }

  @Test
  void twoHundredCellsAreShownAPageAtATime() throws Exception {
    Path out =
        results(
            "replicas=5",
            "attack.radius=" + IntStream.rangeClosed(1, 10).mapToObj(k -> k / 20.0).toList(),
            "algorithm.steps=" + IntStream.rangeClosed(1, 20).boxed().toList());
    String body =
        rendered(
            out,
            "<script>const menu = document.querySelector('select'); menu.selectedIndex = 2;"
                + " menu.dispatchEvent(new Event('change'));</script>");
    assertEquals(
        2,
        found("<li>(.*?)</li>", body).stream()
            .filter(sentence -> sentence.matches("Of \\d0 comparisons.*"))
            .count());
    assertEquals(
        6,
        found("(<span>)", found("class=\"legend\">(.*?)</div>", body).get(0)).size(),
        "the last 6 of 20 series");
  }
}
