package ballast.submit;

import ballast.jobs.io.Messages;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints named values: as one JSON object, or as lines with any {@code meaning} last. */
final class Answer {
  private Answer() {}

  static void print(
      Map<String, @Nullable Object> answer, String format, int digits, PrintWriter out)
      throws IOException {
    if (format.equals("json")) {
      printJson(answer, out);
      return;
    }
    answer.forEach(
        (name, value) -> {
          if (name.equals("meaning")) {
            out.println("\n" + value);
          } else if (value instanceof Double number) {
            out.printf(
                "%-18s%s%n",
                name,
                name.equals("epsilon")
                    ? Messages.roundedUp(number, 6)
                    : Messages.number(number, digits));
          } else if (value != null) {
            out.printf("%-18s%s%n", name, Messages.printable(value.toString()));
          }
        });
  }

  /** The streaming writer starts far sooner than the object mapper. */
  private static void printJson(Map<String, @Nullable Object> answer, PrintWriter out)
      throws IOException {
    try (JsonGenerator json =
        new JsonFactory().disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET).createGenerator(out)) {
      json.writeStartObject();
      for (Map.Entry<String, @Nullable Object> entry : answer.entrySet()) {
        json.writeObjectField(entry.getKey(), entry.getValue());
      }
      json.writeEndObject();
    }
    out.println();
  }
}
