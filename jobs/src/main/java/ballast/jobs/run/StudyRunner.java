package ballast.jobs.run;

import ballast.common.measure.Simulation;
import ballast.common.settings.Internal;
import ballast.jobs.io.Messages;
import ballast.jobs.results.Destination;
import ballast.jobs.results.Manifest;
import ballast.jobs.results.ResultWriter;
import ballast.jobs.results.Results;
import ballast.jobs.results.Slice;
import ballast.jobs.study.Cell;
import ballast.jobs.study.PipelineExperiment;
import ballast.jobs.study.Plan;
import ballast.jobs.study.Study;
import ballast.jobs.vision.DeepExperiment;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** Runs a study into a directory, computing only the replicas that it does not hold yet. */
@Internal
public final class StudyRunner {
  private StudyRunner() {}

  public static Results run(
      Study study, Destination destination, Cluster cluster, Listener listener)
      throws IOException, InterruptedException {
    Plan plan = Plan.of(study);
    cluster.requireRoomFor(plan);
    for (Cell cell : study.cells()) {
      if (cell.simulation() instanceof DeepExperiment deep) {
        deep.requireRunnable();
      }
    }
    try (ResultWriter writer = ResultWriter.open(destination, study, listener::note)) {
      study.notes().forEach(listener::note);
      Backlog backlog =
          new Backlog(
              study.cells().stream()
                  .collect(Collectors.toMap(Cell::id, cell -> cell.simulation().cost())),
              writer.missing());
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
        List<Slice> pipelines = backlog.take(ofKind(study, PipelineExperiment.class));
        List<Slice> networks = backlog.take(ofKind(study, DeepExperiment.class));
        Broadcast<Experiments> experiments = spark.broadcast(new Experiments(study.cells()));
        new Waves(spark, execution, experiments).run(backlog);
        new EpochReplicas(spark, execution, experiments, writer.epochs()).run(networks);
        new PipelineReplicas(spark, execution).run(pipelines);
        new SpreadReplicas(spark, execution).run(spread);
        listener.progress(backlog.replicas, backlog.replicas, 1);
      }
      Results results = writer.publish();
      mentionSurprises(study, results.manifest(), listener);
      return results;
    }
  }

  private static Predicate<Slice> ofKind(Study study, Class<? extends Simulation> kind) {
    Set<String> cells =
        study.cells().stream()
            .filter(cell -> kind.isInstance(cell.simulation()))
            .map(Cell::id)
            .collect(Collectors.toSet());
    return slice -> cells.contains(slice.cell());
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
              + " diverged, and the statistics cover only the others; lower algorithm.step-size");
    }
  }
}
