package ballast.jobs.run;

import ballast.jobs.io.Location;
import ballast.jobs.io.Messages;
import ballast.jobs.results.Manifest;
import ballast.jobs.results.ResultWriter;
import ballast.jobs.results.Results;
import ballast.jobs.results.Slice;
import ballast.jobs.study.Cell;
import ballast.jobs.study.PipelineExperiment;
import ballast.jobs.study.Plan;
import ballast.jobs.study.Study;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.api.java.JavaSparkContext;

/** Runs a study into a directory, computing only the replicas that it does not hold yet. */
public final class StudyRunner {
  private StudyRunner() {}

  public static Results run(Study study, Location directory, Cluster cluster, Listener listener)
      throws IOException, InterruptedException {
    Plan plan = Plan.of(study);
    cluster.requireRoomFor(plan);
    try (ResultWriter writer = ResultWriter.open(directory, study)) {
      study.notes().forEach(listener::note);
      Backlog backlog = new Backlog(study.cells(), writer.missing());
      listener.note(
          study.name()
              + ": "
              + study.size()
              + (backlog.replicas < plan.replicas()
                  ? "; resuming with "
                      + Messages.count(backlog.replicas, study.job().piece())
                      + " left"
                  : ""));
      // A Spark that fails to start must not leave a complete result marked incomplete.
      JavaSparkContext spark = backlog.isEmpty() ? null : cluster.context();
      writer.begin();
      if (spark != null) {
        Execution execution = new Execution(study, writer.work(), listener, backlog);
        List<Slice> spread = backlog.takeSpreadable(spark.defaultParallelism());
        List<Slice> pipelines =
            backlog.take(
                study.cells().stream()
                    .filter(cell -> cell.simulation() instanceof PipelineExperiment)
                    .map(Cell::id)
                    .collect(Collectors.toSet()));
        new Waves(spark, execution).run(backlog);
        new PipelineReplicas(spark, execution).run(pipelines);
        new SpreadReplicas(spark, execution).run(spread);
        listener.progress(backlog.replicas, backlog.replicas, 1);
      }
      Results results = writer.publish();
      mentionSurprises(study, results.manifest(), listener);
      return results;
    }
  }

  private static void mentionSurprises(Study study, Manifest manifest, Listener listener) {
    long stored = manifest.cells().stream().mapToLong(Manifest.StoredCell::replicas).sum();
    long extra = stored - study.replicas();
    if (extra > 0) {
      listener.note(
          "the tables also keep "
              + Messages.count(extra, study.job().piece())
              + " from earlier runs; give --out a new folder for this study alone");
    }
    long diverged = manifest.cells().stream().mapToLong(Manifest.StoredCell::diverged).sum();
    if (diverged > 0) {
      listener.warning(
          diverged
              + " of "
              + Messages.count(stored, "replica")
              + " diverged, and the statistics cover only the others; lower algorithm.step-size or"
              + " add a constraint");
    }
  }
}
