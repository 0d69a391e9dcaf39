package ballast.jobs.fit;

import ballast.common.privacy.Adjacency;
import ballast.common.privacy.PrivacyEvent;
import ballast.common.settings.Words;
import ballast.jobs.results.Json;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** A privacy event as JSON, from which any accountant can price it again. */
final class EventJson {
  private EventJson() {}

  static ObjectNode write(PrivacyEvent event) {
    ObjectNode json = Json.MAPPER.createObjectNode();
    if (event instanceof PrivacyEvent.Gaussian gaussian) {
      return json.put("kind", "gaussian").put("mu", gaussian.mu());
    }
    if (event instanceof PrivacyEvent.SampledGaussian step) {
      return json.put("kind", "sampled-gaussian")
          .put("sampling_rate", step.rate())
          .put("noise_multiplier", step.multiplier())
          .put("adjacency", Words.of(step.adjacency()));
    }
    if (event instanceof PrivacyEvent.Pure pure) {
      return json.put("kind", "pure").put("epsilon", pure.epsilon()).put("rho", pure.rho());
    }
    if (event instanceof PrivacyEvent.Approximate approximate) {
      return json.put("kind", "approximate")
          .put("epsilon", approximate.epsilon())
          .put("delta", approximate.delta());
    }
    if (event instanceof PrivacyEvent.Repeated repeated) {
      return json.put("kind", "repeated")
          .put("times", repeated.times())
          .set("event", write(repeated.event()));
    }
    List<PrivacyEvent> parts =
        event instanceof PrivacyEvent.Disjoint disjoint
            ? disjoint.events()
            : ((PrivacyEvent.Composed) event).events();
    json.put("kind", event instanceof PrivacyEvent.Disjoint ? "disjoint" : "composed")
        .putArray("events")
        .addAll(parts.stream().map(EventJson::write).toList());
    return json;
  }

  static PrivacyEvent read(JsonNode json) {
    return switch (json.required("kind").asText()) {
      case "gaussian" -> new PrivacyEvent.Gaussian(number(json, "mu"));
      case "sampled-gaussian" ->
          new PrivacyEvent.SampledGaussian(
              number(json, "sampling_rate"),
              number(json, "noise_multiplier"),
              Words.parse(json.required("adjacency").asText(), Adjacency.class));
      case "pure" -> new PrivacyEvent.Pure(number(json, "epsilon"), number(json, "rho"));
      case "approximate" ->
          new PrivacyEvent.Approximate(number(json, "epsilon"), number(json, "delta"));
      case "repeated" ->
          new PrivacyEvent.Repeated(read(json.required("event")), json.required("times").asLong());
      case "disjoint" -> new PrivacyEvent.Disjoint(parts(json));
      case "composed" -> new PrivacyEvent.Composed(parts(json));
      default -> throw new IllegalArgumentException("unknown kind of event");
    };
  }

  private static List<PrivacyEvent> parts(JsonNode json) {
    return Json.elements(json.required("events")).map(EventJson::read).toList();
  }

  /** A field that must be there, since a missing one read as 0 would understate ε. */
  static double number(JsonNode json, String field) {
    return number(json.required(field));
  }

  static double number(JsonNode value) {
    if (!value.isNumber()) {
      throw new IllegalArgumentException("a number is missing");
    }
    return value.doubleValue();
  }
}
