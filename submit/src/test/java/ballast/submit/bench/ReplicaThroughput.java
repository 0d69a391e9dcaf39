package ballast.submit.bench;

import ballast.common.linalg.KernelChoice;
import ballast.common.measure.Experiment;
import ballast.common.measure.Metric;
import ballast.common.measure.ReplicaResult;
import ballast.jobs.io.Source;
import ballast.jobs.results.Json;
import ballast.jobs.study.Study;
import ballast.jobs.study.StudyReader;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/**
 * Ballast's side of the peer benchmark: {@code STUDY REPLICAS [path=value]...}. Like the peers, it
 * uses one thread, leaves out compilation, and counts the CPU time of the whole process.
 */
public final class ReplicaThroughput {
  private static final long WARM_UP_NANOS = 4_000_000_000L;

  private ReplicaThroughput() {}

  public static void main(String[] args) {
    Study study = StudyReader.read(Source.of(args[0]), Arrays.asList(args).subList(2, args.length));
    Experiment experiment = (Experiment) study.cells().get(0).simulation();
    LongFunction<ReplicaResult> run = experiment.replicas(study.seed());
    int replicas = Integer.parseInt(args[1]);
    long started = System.nanoTime();
    for (int replica = 0; System.nanoTime() - started < WARM_UP_NANOS; replica++) {
      var unused = run.apply(replicas + (long) replica);
    }
    OperatingSystemMXBean process =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    SummaryStatistics distances = new SummaryStatistics();
    long before = process.getProcessCpuTime();
    for (int replica = 0; replica < replicas; replica++) {
      distances.addValue(
          run.apply(replica).output().values().getOrDefault(Metric.ARGUMENT_DISTANCE, 0.0));
    }
    double seconds = (process.getProcessCpuTime() - before) / 1e9;
    System.out.println(
        Json.MAPPER
            .valueToTree(
                new TreeMap<>(
                    Map.of(
                        "kernel", KernelChoice.CURRENT.name(),
                        "replicas_per_cpu_second", replicas / seconds,
                        "planned_replicas_per_second", 1 / experiment.cost().seconds(),
                        "mean_argument_distance", distances.getMean(),
                        "standard_error", distances.getStandardDeviation() / Math.sqrt(replicas))))
            .toString());
  }
}
