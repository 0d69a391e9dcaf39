package ballast.jobs.run;

import ballast.common.linalg.KernelChoice;
import ballast.common.measure.Simulation;
import ballast.common.objective.Workers;
import ballast.jobs.results.ReplicaCodec;
import ballast.jobs.results.Slice;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** The slices of one Spark task. Like its outcome, it is a plain class for Kryo's sake. */
final class Task implements Serializable {
  private static final long serialVersionUID = 1;

  private final String[] cells;
  private final long[] firsts;
  private final long[] counts;
  final double expectedSeconds;

  Task(List<Slice> slices, double expectedSeconds) {
    this.cells = slices.stream().map(Slice::cell).toArray(String[]::new);
    this.firsts = slices.stream().mapToLong(Slice::first).toArray();
    this.counts = slices.stream().mapToLong(Slice::count).toArray();
    this.expectedSeconds = expectedSeconds;
  }

  Slice slice(int index) {
    return new Slice(cells[index], firsts[index], counts[index]);
  }

  long replicas() {
    return Arrays.stream(counts).sum();
  }

  Outcome run(Experiments experiments, long seed, Workers workers)
      throws IOException, ClassNotFoundException {
    byte[][] results = new byte[cells.length][];
    long nanos = 0;
    for (int s = 0; s < cells.length; s++) {
      Simulation simulation = experiments.get(cells[s]);
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(bytes);
      long started = System.nanoTime();
      ReplicaCodec.Encoder encoder = ReplicaCodec.encoder(simulation, seed, workers);
      for (long replica = firsts[s]; replica < firsts[s] + counts[s]; replica++) {
        encoder.write(replica, out);
      }
      nanos += System.nanoTime() - started;
      results[s] = bytes.toByteArray();
    }
    return new Outcome(results, nanos / 1e9);
  }

  /** Each slice's results, and how the executor computed them. */
  static final class Outcome implements Serializable {
    private static final long serialVersionUID = 1;

    final byte[][] results;
    final double seconds;
    final String kernel = KernelChoice.CURRENT.name();
    final String warning = KernelChoice.CURRENT.warning();

    Outcome(byte[][] results, double seconds) {
      this.results = results;
      this.seconds = seconds;
    }
  }
}
