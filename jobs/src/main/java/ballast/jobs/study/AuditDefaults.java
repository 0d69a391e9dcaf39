package ballast.jobs.study;

import ballast.common.audit.AuditDesign;
import ballast.common.data.ZeroRows;
import ballast.common.loss.LinearLoss;
import java.util.HashMap;
import java.util.Map;

/**
 * The problem that an audit runs on where its study says nothing: rows of zeros under the linear
 * loss, just enough of them that the algorithm's schedule takes its usual shape.
 */
final class AuditDefaults {
  static final Map<Section, String> KINDS =
      Map.of(
          Section.DATA,
          ZeroRows.KIND.name(),
          Section.LOSS,
          LinearLoss.KIND.name(),
          Section.AUDIT,
          AuditDesign.Repeated.KIND.name());

  private static final Map<String, String> SMALL = Map.of("data.n", "16", "data.d", "2");

  private AuditDefaults() {}

  /** Settings by path. */
  static Map<String, String> of(String algorithm) {
    Map<String, String> settings = new HashMap<>(SMALL);
    settings.putAll(
        switch (algorithm) {
          case "noisy-sgd" -> Map.of("data.n", "32");
          case "dp-sgd" -> Map.of("data.n", "128");
          // Large batches lose little to rounding, so every row's level is near the claim.
          case "snowball-sgd" ->
              Map.of(
                  "data.n",
                  "= ceil(107 / mu(privacy.epsilon, privacy.delta)) + 10",
                  "data.d",
                  "100");
          case "restarted" -> Map.of("algorithm.strong-convexity", "1");
          // With one feature the canary decides between the only two vertices.
          case "frank-wolfe", "spider-frank-wolfe", "private-frank-wolfe", "tree-frank-wolfe" ->
              Map.of(
                  "data.n",
                  "64",
                  "data.d",
                  "1",
                  "constraint.kind",
                  "l1-ball",
                  "constraint.radius",
                  "1");
          // The ball is so large that projecting on it hides nothing.
          case "mirror-descent", "localized-mirror-descent" ->
              Map.of(
                  "data.n",
                  "64",
                  "constraint.kind",
                  "l2-ball",
                  "constraint.radius",
                  "1e6",
                  "algorithm.radius",
                  "1");
          default -> Map.<String, String>of();
        });
    return settings;
  }
}
