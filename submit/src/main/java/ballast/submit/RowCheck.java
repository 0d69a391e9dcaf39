package ballast.submit;

import ballast.common.settings.Words;
import ballast.jobs.input.RemarkTally;
import ballast.jobs.input.TableInput;
import ballast.jobs.io.Messages;
import ballast.jobs.results.Json;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintWriter;

/** What {@code train --check} tells a table's owner. */
record RowCheck(TableInput input) {
  private static final String WARNING =
      "This output is not private: it counts and points at single rows. Nothing was fitted.";

  void print(String format, PrintWriter out) {
    RemarkTally tally = new RemarkTally();
    input.read(tally);
    if (format.equals("json")) {
      ObjectNode json =
          Json.MAPPER.createObjectNode().put("warning", WARNING).put("rows", tally.rows());
      input.notes().forEach(json.putArray("notes")::add);
      ArrayNode findings = json.putArray("findings");
      tally
          .findings()
          .forEach(
              finding ->
                  findings
                      .addObject()
                      .put("column", finding.column())
                      .put("kind", Words.of(finding.remark()))
                      .put("count", finding.count())
                      .put("first", finding.first()));
      out.println(json);
      return;
    }
    out.println(WARNING);
    input.notes().forEach(note -> out.println(Messages.printable(note)));
    out.println(
        Messages.count(tally.rows(), "row")
            + (tally.findings().isEmpty() ? ", all read as they are." : ":"));
    for (RemarkTally.Finding finding : tally.findings()) {
      String what =
          finding.column().isEmpty()
              ? Messages.count(finding.count(), "malformed row")
              : Messages.count(finding.count(), "value")
                  + " of "
                  + Messages.quote(finding.column());
      out.println(
          "  "
              + what
              + ": "
              + finding.remark().meaning()
              + " (first at "
              + Messages.printable(finding.first())
              + ")");
    }
  }
}
