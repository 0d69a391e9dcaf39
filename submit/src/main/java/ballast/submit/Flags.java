package ballast.submit;

import ballast.common.settings.BadInputException;
import ballast.common.settings.Key;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Node;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Options that stand for a study's keys. They are read as text, so that a study's rules for values
 * apply.
 */
final class Flags {
  static final Key<String> FORMAT = Key.choice("format", List.of("table", "json"));

  private static final Map<String, String> BY_KEY =
      Map.of(
          "data.path",
          "--data",
          "data.label",
          "--label",
          "data.schema",
          "--schema",
          "loss.kind",
          "--loss",
          "algorithm.kind",
          "--algorithm",
          "privacy.epsilon",
          "--epsilon",
          "privacy.delta",
          "--delta",
          "privacy.adjacency",
          "--adjacency",
          "attack.radius",
          "--attack-radius",
          "attack.norm",
          "--attack-norm");

  private Flags() {}

  static <T> T parse(Key<T> key, String text) {
    return key.parse(text)
        .orElseThrow(
            () ->
                new BadInputException(
                    "--"
                        + key.name()
                        + " must be "
                        + key.expected()
                        + ", not "
                        + Messages.quote(text)));
  }

  /** Adds the change that an option stands for, if it was given. */
  static void assign(List<String> changes, String key, @Nullable String value) {
    if (value != null) {
      changes.add(key + "=" + new Node.Scalar(value, true, "").inline(true));
    }
  }

  /**
   * Runs a verb, with keys in its message put back into the options that the user knows them by.
   */
  static int naming(Callable<Integer> verb) throws Exception {
    try {
      return verb.call();
    } catch (BadInputException e) {
      String message =
          String.valueOf(e.getMessage())
              .replaceFirst("^--set (" + String.join("|", BY_KEY.keySet()) + ")=\".*?\": ", "");
      for (Map.Entry<String, String> flag : BY_KEY.entrySet()) {
        // Not inside a file's name, such as data.schema.yaml.
        message =
            message.replaceAll(
                "(?<![\\w./-])" + Pattern.quote(flag.getKey()) + "(?![\\w-]|\\.\\w)",
                flag.getValue());
      }
      throw new BadInputException(
          message
              .replace("the study file or ", "")
              .replace(
                  "the study sets no budget; add privacy: {epsilon: 1, delta: 1e-6}",
                  "there is no budget; add --epsilon and --delta"));
    }
  }
}
