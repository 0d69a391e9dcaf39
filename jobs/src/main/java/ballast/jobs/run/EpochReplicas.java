package ballast.jobs.run;

import ballast.common.random.Streams;
import ballast.jobs.results.EpochLog;
import ballast.jobs.results.EpochState;
import ballast.jobs.results.Slice;
import ballast.jobs.vision.DeepExperiment;
import ballast.jobs.vision.DeepTrainer;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.resource.ResourceInformation;

/**
 * Runs deep replicas one epoch to a task. The driver stores what each epoch returns, so a lost
 * executor or driver costs a replica one epoch, and executors need no shared storage.
 */
final class EpochReplicas {
  private final JavaSparkContext spark;
  private final Execution execution;
  private final Broadcast<Experiments> experiments;
  private final EpochLog log;
  private final Arrivals arrivals;
  private double modelledSecondsUnderWay;

  EpochReplicas(
      JavaSparkContext spark,
      Execution execution,
      Broadcast<Experiments> experiments,
      EpochLog log) {
    this.spark = spark;
    this.execution = execution;
    this.experiments = experiments;
    this.log = log;
    this.arrivals = new Arrivals(spark);
  }

  void run(List<Slice> slices) throws IOException, InterruptedException {
    // Every cell's first replica comes before any second one.
    PriorityQueue<Slice> waiting =
        new PriorityQueue<>(
            Comparator.comparingLong(Slice::first).thenComparing(slice -> -epochSeconds(slice)));
    waiting.addAll(slices);
    while (!waiting.isEmpty() || arrivals.unfinished() > 0) {
      // Spare tasks keep cores busy while the driver stores epochs, and draw in more executors.
      while (!waiting.isEmpty() && arrivals.unfinished() < 1.5 * arrivals.cores()) {
        Slice next = waiting.remove();
        if (next.count() > 1) {
          waiting.add(next.after(1));
        }
        resume(next.head(1));
      }
      arrivals.poll();
      execution.showProgress(modelledSecondsUnderWay);
    }
  }

  private void resume(Slice replica) throws IOException {
    EpochState state = log.latest(replica);
    if (state.epochs() > 0) {
      execution.note(
          "resuming replica "
              + replica.first()
              + " of cell "
              + replica.cell()
              + " after epoch "
              + state.epochs());
    }
    modelledSecondsUnderWay += state.epochs() * epochSeconds(replica);
    submit(replica, state);
  }

  private void submit(Slice replica, EpochState before) throws IOException {
    // Locals, so that the function captures them and not this object.
    Broadcast<byte[]> state = spark.broadcast(before.toBytes());
    Broadcast<Experiments> cells = experiments;
    String cell = replica.cell();
    Streams streams = new Streams(execution.study.seed(), replica.first());
    Cluster.nameJobs(
        spark,
        execution.study.name()
            + ", cell "
            + cell
            + ", replica "
            + replica.first()
            + ", epoch "
            + (before.epochs() + 1));
    arrivals.submit(
        spark
            .parallelize(List.of(0), 1)
            .map(
                unused ->
                    advance((DeepExperiment) cells.value().get(cell), streams, state.value())),
        (unused, bytes) -> {
          // Not destroy: a speculative attempt may still be fetching it.
          state.unpersist(false);
          accept(replica, EpochState.of(bytes));
        });
  }

  private static byte[] advance(DeepExperiment experiment, Streams streams, byte[] stored)
      throws IOException {
    EpochState before = EpochState.of(stored);
    long started = System.nanoTime();
    DeepTrainer.Epoch epoch =
        DeepTrainer.installed()
            .train(experiment, streams, before.epochs() + 1, before.networks(), gpu());
    return before.after(epoch, experiment, (System.nanoTime() - started) / 1e9).toBytes();
  }

  /** The GPU that Spark gave this task, or else the first. */
  private static int gpu() {
    ResourceInformation gpus = TaskContext.get().resourcesJMap().get("gpu");
    return gpus == null ? 0 : Integer.parseInt(gpus.addresses()[0]);
  }

  private void accept(Slice replica, EpochState state) throws IOException {
    modelledSecondsUnderWay += epochSeconds(replica);
    if (state.epochs() < experiment(replica).algorithm().epochs()) {
      submit(replica, state);
      log.store(replica, state);
      return;
    }
    modelledSecondsUnderWay -= state.epochs() * epochSeconds(replica);
    execution.accept(
        Task.ofOne(replica.cell(), replica.first()),
        new Task.Outcome(1, "pytorch", "").record(0, 1, state.encodedResult(), state.seconds()));
    execution.commit();
    log.discard(replica);
  }

  private DeepExperiment experiment(Slice slice) {
    return (DeepExperiment) execution.cell(slice.cell()).simulation();
  }

  private double epochSeconds(Slice slice) {
    return experiment(slice).cost().seconds() / experiment(slice).algorithm().epochs();
  }
}
