package ballast.jobs.run;

import ballast.common.objective.Workers;
import ballast.jobs.results.Slice;
import ballast.jobs.study.Cell;
import java.io.IOException;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Runs a few large replicas on the driver, one after another, with each large batch summed by a
 * Spark job. Noise is added on the driver, so a retried task cannot draw it twice.
 */
record SpreadReplicas(JavaSparkContext spark, Execution execution) implements Workers {
  void run(List<Slice> slices) throws IOException {
    if (!slices.isEmpty()) {
      execution.note(
          "fewer large replicas than cores, so their batches are spread over the executors");
    }
    for (Slice slice : slices) {
      Cell cell = execution.cell(slice.cell());
      Experiments experiments = new Experiments(List.of(cell));
      for (long replica = slice.first(); replica < slice.first() + slice.count(); replica++) {
        execution.showProgress();
        Cluster.nameJobs(spark, execution.study.name() + ", a batch of replica " + replica);
        Task task = Task.ofOne(cell.id(), replica);
        try {
          execution.accept(task, task.run(experiments, execution.study.seed(), this));
          execution.commit();
        } catch (RuntimeException | IOException e) {
          throw e;
        } catch (Exception e) {
          // Spark throws its checked exceptions without declaring them.
          throw Cluster.failure(e);
        }
      }
    }
  }

  @Override
  public List<double[]> sums(List<Block> blocks) {
    List<Packed> packed = blocks.stream().map(Packed::new).toList();
    return spark
        .parallelize(packed, Math.min(blocks.size(), 2 * spark.defaultParallelism()))
        .map(block -> ((Block) block.value()).sum())
        .collect();
  }
}
