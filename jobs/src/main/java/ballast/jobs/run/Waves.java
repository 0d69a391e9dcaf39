package ballast.jobs.run;

import ballast.common.objective.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** Runs a backlog as overlapping Spark jobs, so that tasks are always waiting for a free core. */
final class Waves {
  private static final int TASKS_PER_CORE_AND_WAVE = 4;

  private final JavaSparkContext spark;
  private final Execution execution;
  private final Broadcast<Experiments> experiments;
  private final Arrivals arrivals;
  private int submitted;

  Waves(JavaSparkContext spark, Execution execution, Broadcast<Experiments> experiments) {
    this.spark = spark;
    this.execution = execution;
    this.experiments = experiments;
    this.arrivals = new Arrivals(spark);
  }

  void run(Backlog backlog) throws IOException, InterruptedException {
    try {
      while (!backlog.isEmpty() || arrivals.unfinished() > 0) {
        int cores = arrivals.cores();
        // Tasks that wait are also what makes dynamic allocation ask for more executors.
        if (!backlog.isEmpty() && arrivals.unfinished() <= 2L * cores) {
          submit(backlog, cores);
        }
        arrivals.poll();
        execution.commitIfDue();
        execution.showProgress();
      }
    } finally {
      execution.commit();
    }
  }

  private void submit(Backlog backlog, int cores) {
    List<Task> tasks = new ArrayList<>();
    while (tasks.size() < cores * TASKS_PER_CORE_AND_WAVE && !backlog.isEmpty()) {
      tasks.add(backlog.nextTask(cores));
    }
    // Locals, so that the function captures them and not this object.
    long seed = execution.study.seed();
    Broadcast<Experiments> cells = experiments;
    Cluster.nameJobs(spark, execution.study.name() + ", wave " + ++submitted);
    arrivals.submit(
        spark
            .parallelize(tasks, tasks.size())
            .map(task -> task.run(cells.value(), seed, Workers.LOCAL)),
        (index, outcome) -> {
          backlog.settle(tasks.get(index), outcome);
          execution.accept(tasks.get(index), outcome);
          execution.commitIfDue();
        });
  }
}
