package ballast.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.common.settings.Key;
import ballast.jobs.io.Yaml;
import ballast.jobs.study.StudySchema;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The verb {@code studies}. */
@Command(
    name = "studies",
    description = "Lists the bundled studies, or prints one to copy.",
    footer = {"", "Examples:", "  ballast studies", "  ballast studies own-data > mine.yaml"})
final class StudiesCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "NAME", arity = "0..1", description = "The study to print.")
  @Nullable String name;

  @Option(
      names = "--json-schema",
      description = "Prints a JSON Schema of study files, for editors.")
  boolean schema;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    if (schema) {
      out.println(StudySchema.generate());
      return Main.DONE;
    }
    if (name != null) {
      out.print(new String(BundledStudies.named(name).bytes(), UTF_8));
      return Main.DONE;
    }
    int width = BundledStudies.NAMES.stream().mapToInt(String::length).max().orElseThrow();
    for (String study : BundledStudies.NAMES) {
      String description =
          Yaml.read(BundledStudies.named(study)).asMapping(study).get(Key.text("description"));
      out.println(study + " ".repeat(width + 2 - study.length()) + description);
    }
    return Main.DONE;
  }
}
