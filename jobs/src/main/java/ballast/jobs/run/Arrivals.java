package ballast.jobs.run;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.spark.FutureAction;
import org.apache.spark.SparkExecutorInfo;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Spark jobs whose results are taken task by task as they arrive, so that a slow task holds up no
 * other. Spark hands over one result for each task, however many attempts it took.
 */
final class Arrivals {
  private static final long POLL_MILLIS = 50;

  /** What to do with a task's result. It is called on the thread that polls. */
  interface Handler<T> {
    void handle(int partition, T result) throws IOException;
  }

  private interface Arrival {
    void handle() throws IOException;
  }

  private final JavaSparkContext spark;
  private final BlockingQueue<Arrival> arrived = new LinkedBlockingQueue<>();
  private final List<FutureAction<Boolean>> jobs = new ArrayList<>();
  private long unfinished;

  Arrivals(JavaSparkContext spark) {
    this.spark = spark;
  }

  /** The tasks that were submitted and whose results have not been handled. */
  long unfinished() {
    return unfinished;
  }

  /** The default parallelism grows as executors join, unless the cluster's settings fix it. */
  int cores() {
    return Math.max(
        spark.defaultParallelism(),
        Arrays.stream(spark.sc().statusTracker().getExecutorInfos())
            .mapToInt(SparkExecutorInfo::numRunningTasks)
            .sum());
  }

  /** Starts computing results that lie one in each partition. */
  <T> void submit(JavaRDD<T> results, Handler<T> handler) {
    List<Object> partitions =
        IntStream.range(0, results.getNumPartitions()).<Object>mapToObj(p -> p).toList();
    jobs.add(
        spark
            .sc()
            .submitJob(
                results.rdd(),
                new First<T>(),
                CollectionConverters.asScala(partitions).toList(),
                (Object partition, T result) -> {
                  arrived.add(() -> handler.handle((Integer) partition, result));
                  return BoxedUnit.UNIT;
                },
                () -> true));
    unfinished += partitions.size();
  }

  /** Handles what has arrived, waiting a moment if nothing has, and then throws if a job failed. */
  void poll() throws IOException, InterruptedException {
    for (Arrival next = arrived.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
        next != null;
        next = arrived.poll()) {
      unfinished--;
      next.handle();
    }
    for (FutureAction<Boolean> job : List.copyOf(jobs)) {
      if (job.isCompleted()) {
        jobs.remove(job);
        if (job.value().get().isFailure()) {
          throw Cluster.failure(job.value().get().failed().get());
        }
      }
    }
  }

  private static final class First<T> extends AbstractFunction1<scala.collection.Iterator<T>, T>
      implements Serializable {
    private static final long serialVersionUID = 1;

    @Override
    public T apply(scala.collection.Iterator<T> partition) {
      return partition.next();
    }
  }
}
