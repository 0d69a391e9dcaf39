package ballast.jobs.fit;

import ballast.jobs.input.Encoding;
import ballast.jobs.input.Feature;
import ballast.jobs.input.Labels;
import ballast.jobs.results.Json;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** An encoding as JSON. A bound that is infinite is left out. */
final class EncodingJson {
  private EncodingJson() {}

  static ObjectNode write(Encoding encoding) {
    ObjectNode json = Json.MAPPER.createObjectNode().put("dimension", encoding.dimension());
    Labels labels = encoding.labels();
    ObjectNode label =
        putBounds(json.putObject("label").put("name", labels.column()), labels.min(), labels.max());
    labels.classes().forEach(label.putArray("classes")::add);
    if (encoding.isLibsvm()) {
      return json.put("index_base", encoding.indexBase());
    }
    ArrayNode columns = json.putArray("columns");
    for (Feature feature : encoding.features()) {
      ObjectNode column = columns.addObject().put("name", feature.column());
      if (feature instanceof Feature.Numeric number) {
        putBounds(column, number.min(), number.max())
            .put("missing", number.missing())
            .put("centre", number.centre())
            .put("spread", number.spread());
      } else {
        ((Feature.OneHot) feature).categories().forEach(column.putArray("categories")::add);
      }
    }
    return json;
  }

  private static ObjectNode putBounds(ObjectNode json, double min, double max) {
    return Double.isFinite(min) ? json.put("min", min).put("max", max) : json;
  }

  static Encoding read(JsonNode json) {
    JsonNode label = json.required("label");
    Labels labels =
        new Labels(
            label.required("name").asText(),
            texts(label.required("classes")),
            min(label),
            max(label));
    return json.has("columns")
        ? Encoding.of(
            Json.elements(json.get("columns")).map(EncodingJson::feature).toList(), labels)
        : new Encoding(
            List.of(),
            labels,
            json.required("dimension").asInt(),
            json.required("index_base").asInt());
  }

  private static Feature feature(JsonNode column) {
    String name = column.required("name").asText();
    return column.has("categories")
        ? Feature.OneHot.of(name, texts(column.get("categories")))
        : new Feature.Numeric(
            name,
            min(column),
            max(column),
            EventJson.number(column, "missing"),
            EventJson.number(column, "centre"),
            EventJson.number(column, "spread"));
  }

  private static double min(JsonNode json) {
    return json.path("min").asDouble(Double.NEGATIVE_INFINITY);
  }

  private static double max(JsonNode json) {
    return json.path("max").asDouble(Double.POSITIVE_INFINITY);
  }

  private static List<String> texts(JsonNode array) {
    return Json.elements(array).map(JsonNode::asText).toList();
  }
}
