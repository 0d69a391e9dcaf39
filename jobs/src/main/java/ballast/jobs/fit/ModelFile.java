package ballast.jobs.fit;

import ballast.common.privacy.Adjacency;
import ballast.common.privacy.Guarantee;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.common.settings.Words;
import ballast.jobs.input.Encoding;
import ballast.jobs.input.PrivacyUnit;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Source;
import ballast.jobs.results.Json;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * A model as {@code model.json}: named coefficients, the encoding, the settings and the guarantee.
 */
@Internal
public final class ModelFile {
  public static final String NAME = "model.json";

  private static final String PRODUCT = "ballast-model";
  private static final int FORMAT_VERSION = 1;

  private ModelFile() {}

  public static byte[] write(FittedModel model) throws IOException {
    FittedModel.Provenance provenance = model.provenance();
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("product", PRODUCT)
            .put("format_version", FORMAT_VERSION);
    json.set("guarantee", model.claim().<JsonNode>map(ModelFile::describe).orElse(json.nullNode()));
    json.put("rows", provenance.rows())
        .set("settings", Json.MAPPER.valueToTree(provenance.settings()));
    provenance.classWeights().forEach(json.putArray("class_weights")::add);
    json.put("attackable_features", model.numeric())
        .set("encoding", EncodingJson.write(model.encoding()));
    double[] intercepts = model.intercepts();
    json.set("intercept", perScore(intercepts));
    List<double[]> weights =
        IntStream.range(0, intercepts.length).mapToObj(model::weights).toList();
    ObjectNode coefficients = json.putObject("coefficients");
    List<String> names = model.encoding().featureNames();
    for (int j = 0; j < names.size(); j++) {
      int feature = j;
      String name = names.get(j);
      while (coefficients.has(name)) {
        name += "'";
      }
      coefficients.set(name, perScore(weights.stream().mapToDouble(row -> row[feature]).toArray()));
    }
    return Json.pretty(json);
  }

  private static JsonNode perScore(double[] values) {
    return values.length == 1
        ? Json.MAPPER.getNodeFactory().numberNode(values[0])
        : Json.MAPPER.valueToTree(values);
  }

  /** A guarantee as JSON, with the events that it was computed from. */
  private static ObjectNode describe(FittedModel.Claim claim) {
    Guarantee guarantee = claim.guarantee();
    return Json.MAPPER
        .createObjectNode()
        .put("epsilon", guarantee.epsilon())
        .put("delta", guarantee.delta())
        .put("adjacency", Words.of(guarantee.adjacency()))
        .put("protected_unit", Words.of(claim.unit()))
        .put("fit_id", claim.fitId().toString())
        .put("method", guarantee.method())
        .put("caveat", guarantee.caveat())
        .set("event", EventJson.write(guarantee.event()));
  }

  /** The one model in a folder, which may be a saved pipeline that holds it as a stage. */
  public static FittedModel open(Source folder) {
    List<FittedModel> models = openAll(folder);
    if (models.size() > 1) {
      throw new BadInputException(
          folder + " holds " + models.size() + " models; name the folder of one");
    }
    return models.get(0);
  }

  /** Every model in a folder and below it; at least one. */
  public static List<FittedModel> openAll(Source folder) {
    try {
      List<FittedModel> models = new ArrayList<>();
      for (Source file : folder.exists() ? folder.files() : List.<Source>of()) {
        if (file.name().equals(NAME)) {
          models.add(read(file.bytes(), file.toString()));
        }
      }
      if (models.isEmpty()) {
        throw new BadInputException(
            folder
                + " holds no Ballast model; give the folder that 'ballast train' or a model's save"
                + " wrote");
      }
      return models;
    } catch (IOException e) {
      throw Messages.unreadable(folder, e);
    }
  }

  public static FittedModel read(byte[] bytes, String where) {
    try {
      JsonNode json = Json.MAPPER.readTree(bytes);
      if (!json.required("product").asText().equals(PRODUCT)) {
        throw new IllegalArgumentException("another product's");
      }
      if (json.required("format_version").asInt() <= FORMAT_VERSION) {
        return read(json);
      }
    } catch (IOException | IllegalArgumentException damaged) {
      throw new BadInputException(
          where + " is not a whole Ballast model; restore it, or train again");
    }
    throw new BadInputException(where + " was written by a newer release; upgrade Ballast");
  }

  private static FittedModel read(JsonNode json) {
    Encoding encoding = EncodingJson.read(json.required("encoding"));
    int classes = encoding.labels().classes().size();
    int scores = classes > 2 ? classes : 1;
    List<JsonNode> coefficients = Json.elements(json.required("coefficients")).toList();
    int numeric = json.required("attackable_features").asInt();
    if (coefficients.size() != encoding.dimension() || numeric > encoding.dimension()) {
      throw new IllegalArgumentException("the coefficients do not fit the encoding");
    }
    double[][] weights = new double[scores][];
    Arrays.setAll(
        weights,
        c ->
            coefficients.stream()
                .mapToDouble(value -> EventJson.number(scores == 1 ? value : value.required(c)))
                .toArray());
    JsonNode intercept = json.required("intercept");
    JsonNode claim = json.required("guarantee");
    Map<String, Object> settings =
        Json.MAPPER.convertValue(
            json.required("settings"),
            new com.fasterxml.jackson.core.type.TypeReference<LinkedHashMap<String, Object>>() {});
    return new FittedModel(
        encoding,
        numeric,
        weights,
        IntStream.range(0, scores)
            .mapToDouble(c -> EventJson.number(scores == 1 ? intercept : intercept.required(c)))
            .toArray(),
        new FittedModel.Provenance(
            json.required("rows").asLong(),
            settings,
            Json.elements(json.required("class_weights")).map(JsonNode::asDouble).toList(),
            claim.isNull() ? null : claim(claim)));
  }

  private static FittedModel.Claim claim(JsonNode json) {
    return new FittedModel.Claim(
        new Guarantee(
            EventJson.read(json.required("event")),
            EventJson.number(json, "epsilon"),
            EventJson.number(json, "delta"),
            Words.parse(json.required("adjacency").asText(), Adjacency.class),
            json.required("method").asText(),
            json.required("caveat").asText()),
        Words.parse(json.required("protected_unit").asText(), PrivacyUnit.class),
        UUID.fromString(json.required("fit_id").asText()));
  }
}
