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
import java.util.List;
import java.util.stream.IntStream;

/** The slices of one Spark task. Like its outcome, it is a plain class for Kryo's sake. */
final class Task implements Serializable {
  private static final long serialVersionUID = 1;

  private final String[] cells;
  private final long[] firsts;
  private final long[] counts;
  final double mostSeconds;

  /** A task that is past {@code mostSeconds} starts no further replica. */
  Task(List<Slice> slices, double mostSeconds) {
    this.cells = slices.stream().map(Slice::cell).toArray(String[]::new);
    this.firsts = slices.stream().mapToLong(Slice::first).toArray();
    this.counts = slices.stream().mapToLong(Slice::count).toArray();
    this.mostSeconds = mostSeconds;
  }

  static Task ofOne(String cell, long replica) {
    return new Task(List.of(new Slice(cell, replica, 1)), Double.POSITIVE_INFINITY);
  }

  List<Slice> slices() {
    return IntStream.range(0, cells.length)
        .mapToObj(s -> new Slice(cells[s], firsts[s], counts[s]))
        .toList();
  }

  /** Computes at least one replica, and more until all are done or time is up. */
  Outcome run(Experiments experiments, long seed, Workers workers)
      throws IOException, ClassNotFoundException {
    Outcome outcome =
        new Outcome(cells.length, KernelChoice.CURRENT.name(), KernelChoice.CURRENT.warning());
    double spent = 0;
    for (int s = 0; s < cells.length && spent <= mostSeconds; s++) {
      Simulation simulation = experiments.get(cells[s]);
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(bytes);
      long started = System.nanoTime();
      ReplicaCodec.Encoder encoder = ReplicaCodec.encoder(simulation, seed, workers);
      long done = 0;
      double seconds;
      do {
        encoder.write(firsts[s] + done++, out);
        seconds = (System.nanoTime() - started) / 1e9;
      } while (done < counts[s] && spent + seconds <= mostSeconds);
      outcome.record(s, done, bytes.toByteArray(), seconds);
      spent += seconds;
    }
    return outcome;
  }

  /** The results of the first replicas of each slice, and how the executor computed them. */
  static final class Outcome implements Serializable {
    private static final long serialVersionUID = 1;

    final long[] done;
    final byte[][] results;
    final double[] seconds;
    final String kernel;
    final String warning;

    Outcome(int slices, String kernel, String warning) {
      this.kernel = kernel;
      this.warning = warning;
      done = new long[slices];
      results = new byte[slices][];
      seconds = new double[slices];
    }

    Outcome record(int slice, long replicas, byte[] bytes, double time) {
      done[slice] = replicas;
      results[slice] = bytes;
      seconds[slice] = time;
      return this;
    }
  }
}
