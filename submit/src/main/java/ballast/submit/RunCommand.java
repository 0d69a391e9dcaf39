package ballast.submit;

import ballast.jobs.io.Location;
import ballast.jobs.io.Messages;
import ballast.jobs.report.Report;
import ballast.jobs.results.Destination;
import ballast.jobs.results.ResultTable;
import ballast.jobs.results.Results;
import ballast.jobs.results.Verdict;
import ballast.jobs.run.Cluster;
import ballast.jobs.run.StudyRunner;
import ballast.jobs.study.Job;
import ballast.jobs.study.Study;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The verb {@code run}. */
@Command(
    name = "run",
    description = "Runs a study, or resumes it if its folder holds part of it.",
    footer = {
      "",
      "Examples:",
      "  ballast run attack-error",
      "  ballast run attack-radius --set 'attack.radius=[0, 0.1, 0.3]' --out sweep",
      "  ballast run own-data --set data.path=loans.csv --set data.label=repaid",
      "  spark-submit --master yarn ballast.jar run mine.yaml --out hdfs:///runs/mine"
    })
final class RunCommand implements Callable<Integer> {
  private static final int MOST_LINES = 80;

  @Spec CommandSpec spec;
  @Mixin StudyArguments arguments;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where results go. Default: results/NAME.")
  @Nullable String out;

  @Option(
      names = "--master",
      paramLabel = "URL",
      description = "The Spark master. Default: local[*]. spark-submit's own wins.")
  @Nullable String master;

  @Option(
      names = "--run-id",
      paramLabel = "ID",
      description = "Marks the manifest as this run's, for 'ballast status'. Default: random.")
  String runId = UUID.randomUUID().toString();

  @Option(names = "--wait", description = "Waits for another run that is writing to the folder.")
  boolean waits;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Study study = arguments.read();
    Location directory =
        Cluster.lasting(
            "--out",
            out != null ? out : "results/" + study.name().replaceAll("[^\\p{L}\\p{N}_-]+", "-"));
    Results results;
    try (Cluster cluster = new Cluster(study.name(), Optional.ofNullable(master));
        ProgressDisplay display =
            new ProgressDisplay(
                spec.commandLine().getErr(),
                Boolean.getBoolean("ballast.terminal"),
                study.job().piece())) {
      results =
          StudyRunner.run(
              study, new Destination(directory, runId, waits, Report::write), cluster, display);
    }

    PrintWriter stdout = spec.commandLine().getOut();
    if (study.job() == Job.AUDIT) {
      TextTable.print(results, ResultTable.AUDITS, MOST_LINES, stdout);
    } else {
      TextTable.printOverview(results, MOST_LINES, stdout);
      TextTable.printSlopes(results, MOST_LINES, stdout);
    }
    List<Verdict> checks = results.manifest().checks();
    List<Verdict> failed = checks.stream().filter(check -> !check.passed()).toList();
    stdout.println();
    failed.stream()
        .limit(MOST_LINES)
        .forEach(check -> stdout.println("FAILED: " + Messages.printable(check.message())));
    if (!checks.isEmpty()) {
      stdout.println(
          "Checks:  " + (checks.size() - failed.size()) + " of " + checks.size() + " passed");
    }
    stdout.println(
        "Tables:  " + directory + " (" + String.join(", ", results.manifest().tables()) + ")");
    stdout.println("Report:  " + Report.fileIn(directory));
    return failed.isEmpty() ? Main.DONE : Main.CHECK_FAILED;
  }
}
