package ballast.submit;

import ballast.common.attack.Threat;
import ballast.common.geometry.Norm;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Key;
import ballast.common.settings.Words;
import ballast.jobs.fit.Evaluation;
import ballast.jobs.fit.FittedModel;
import ballast.jobs.fit.ModelFile;
import ballast.jobs.input.TableInput;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Source;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The verb {@code evaluate}. */
@Command(
    name = "evaluate",
    description = "Scores a model on labelled rows. The scores are not private.",
    footer = {
      "",
      "Example:",
      "  ballast evaluate --model robust --data test.csv --attack-radius 0.1"
    })
final class EvaluateCommand implements Callable<Integer> {
  private static final Key<String> NORM = Key.choice("attack-norm", Norm.values());
  private static final Key<Double> RADIUS = Key.nonNegative("attack-radius");

  @Spec CommandSpec spec;
  @Mixin DataArguments data;

  @Option(
      names = "--model",
      paramLabel = "DIR",
      required = true,
      description = "A folder that 'ballast train' wrote.")
  String model;

  @Option(
      names = "--attack-radius",
      paramLabel = "R",
      description = "For the exact robust accuracy. Default: that of the model's training.")
  @Nullable String radius;

  @Option(names = "--attack-norm", paramLabel = "NORM", description = "l2 (the default) or linf.")
  @Nullable String norm;

  @Option(names = "--format", paramLabel = "FORMAT", description = "table (the default) or json.")
  String format = "table";

  @Override
  public Integer call() throws Exception {
    return Flags.naming(this::evaluate);
  }

  private int evaluate() throws IOException {
    String style = Flags.parse(Flags.FORMAT, format);
    if (norm != null && radius == null) {
      throw new BadInputException("--attack-norm needs a radius; add --attack-radius");
    }
    Norm ball = Words.parse(Flags.parse(NORM, Objects.toString(norm, "l2")), Norm.class);
    Optional<Threat> threat =
        Optional.ofNullable(radius).map(text -> new Threat(ball, Flags.parse(RADIUS, text)));
    FittedModel fitted = ModelFile.open(Source.of(model));
    TableInput input = TableInput.matching(data.recipe(List.of()).table(), fitted.encoding(), true);
    Evaluation evaluation = new Evaluation(fitted, threat);
    input.read(evaluation);
    Map<String, @Nullable Object> measures = evaluation.measures();
    Stream.concat(input.notes().stream(), evaluation.alterations().stream())
        .forEach(note -> spec.commandLine().getErr().println(Messages.printable(note)));
    Answer.print(measures, style, 5, spec.commandLine().getOut());
    return Main.DONE;
  }
}
