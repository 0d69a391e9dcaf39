package ballast.submit;

import ballast.jobs.study.Recipe;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options of the verbs that read a table. */
final class DataArguments {
  @Option(
      names = "--data",
      paramLabel = "FILE",
      required = true,
      description = "CSV, LIBSVM or Parquet, or a folder of parts.")
  String path;

  @Option(
      names = "--set",
      paramLabel = "PATH=VALUE",
      description = "Any of a study's keys, such as data.decimal=comma.")
  List<String> changes = new ArrayList<>();

  /** The table, with changes from a verb's own options. Those of --set win. */
  Recipe recipe(List<String> own) {
    List<String> all = new ArrayList<>(own);
    Flags.assign(all, "data.path", path);
    all.addAll(changes);
    return new Recipe(all);
  }
}
