package ballast.submit;

import ballast.jobs.io.Location;
import ballast.jobs.results.CsvTable;
import ballast.jobs.results.Json;
import ballast.jobs.results.ResultTable;
import ballast.jobs.results.Results;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The verb {@code show}. */
@Command(
    name = "show",
    description = "Prints a result table.",
    footer = {
      "",
      "Examples:",
      "  ballast show results/attack-error",
      "  ballast show results/attack-error --table contrasts",
      "  ballast show results/attack-error --table replicas --format csv > rows.csv"
    })
final class ShowCommand implements Callable<Integer> {
  private static final int MOST_LINES = 10_000;

  enum Format {
    TABLE,
    CSV,
    JSON
  }

  @Spec CommandSpec spec;

  @Parameters(paramLabel = "DIR", description = "A folder that 'ballast run' wrote.")
  String directory;

  @Option(
      names = "--table",
      paramLabel = "NAME",
      description =
          "summary (the default), replicas, neighbours, contrasts, fits, schedules or trajectories;"
              + " for an audit, audits (the default) or tradeoffs.")
  @Nullable String chosen;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), or csv or json for every column and digit.")
  Format format = Format.TABLE;

  @Override
  public Integer call() throws IOException {
    Results results = Results.open(Location.of(directory));
    PrintWriter out = spec.commandLine().getOut();
    String table =
        chosen != null
            ? chosen
            : results.manifest().holdsAudits() ? ResultTable.AUDITS : ResultTable.SUMMARY;
    switch (format) {
      case TABLE -> TextTable.print(results, table, MOST_LINES, out);
      case CSV -> printCsv(results.table(table), out);
      case JSON -> printJson(results.table(table), out);
    }
    return Main.DONE;
  }

  private static void printCsv(ResultTable table, PrintWriter out) throws IOException {
    CsvTable csv = new CsvTable(out, table.columns());
    table.forEach(row -> csv.write(new ArrayList<>(row.values())));
    csv.finish();
  }

  private static void printJson(ResultTable table, PrintWriter out) {
    table.columns(); // A damaged table must fail before any output.
    String[] separator = {"\n"};
    out.print('[');
    table.forEach(
        row -> {
          out.print(separator[0] + Json.MAPPER.valueToTree(row));
          separator[0] = ",\n";
        });
    out.println("\n]");
  }
}
