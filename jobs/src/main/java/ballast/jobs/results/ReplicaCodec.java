package ballast.jobs.results;

import ballast.common.audit.Audit;
import ballast.common.audit.Scores;
import ballast.common.measure.Experiment;
import ballast.common.measure.Metric;
import ballast.common.measure.Reading;
import ballast.common.measure.ReplicaResult;
import ballast.common.measure.ReplicaResult.Pair;
import ballast.common.measure.Simulation;
import ballast.common.objective.Workers;
import ballast.common.settings.Internal;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/** A replica's result as bytes, in which it travels from its executor and is kept for resuming. */
@Internal
public final class ReplicaCodec {
  private static final int DIVERGED = -1;

  /** Added to a metric's position where the number that follows is its bound. */
  private static final int BOUND = 64;

  private static final Metric[] METRICS = Metric.values();

  private ReplicaCodec() {}

  /** Computes a cell's pieces of work by index and writes them, on one thread. */
  public interface Encoder {
    void write(long index, DataOutput out) throws IOException;
  }

  public static Encoder encoder(Simulation simulation, long seed, Workers workers) {
    if (simulation instanceof Audit audit) {
      LongFunction<Scores> blocks = audit.blocks(seed);
      return (index, out) -> blocks.apply(index).write(out);
    }
    LongFunction<ReplicaResult> replicas = ((Experiment) simulation).replicas(seed, workers);
    return (index, out) -> write(replicas.apply(index), out);
  }

  public static void write(ReplicaResult result, DataOutput out) throws IOException {
    write(result.output(), out);
    out.writeInt(result.pairs().size());
    for (Pair pair : result.pairs()) {
      out.writeLong(pair.replacedRow());
      out.writeDouble(pair.argumentDistance());
      out.writeDouble(pair.lossDistance());
    }
    out.writeInt(result.checkpoints().size());
    for (Reading checkpoint : result.checkpoints()) {
      write(checkpoint, out);
    }
  }

  private static void write(Reading reading, DataOutput out) throws IOException {
    out.writeByte(
        reading.diverged() ? DIVERGED : reading.values().size() + reading.bounds().size());
    write(reading.values(), 0, out);
    write(reading.bounds(), BOUND, out);
  }

  private static void write(Map<Metric, Double> numbers, int offset, DataOutput out)
      throws IOException {
    for (int position = 0; position < METRICS.length; position++) {
      Double value = numbers.get(METRICS[position]);
      if (value != null) {
        out.writeByte(offset + position);
        out.writeDouble(value);
      }
    }
  }

  static ReplicaResult read(DataInput in) throws IOException {
    Reading output = readReading(in);
    List<Pair> pairs = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      pairs.add(new Pair(in.readLong(), in.readDouble(), in.readDouble()));
    }
    List<Reading> checkpoints = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      checkpoints.add(readReading(in));
    }
    return new ReplicaResult(output, pairs, checkpoints);
  }

  private static Reading readReading(DataInput in) throws IOException {
    int count = in.readByte();
    Map<Metric, Double> values = new EnumMap<>(Metric.class);
    Map<Metric, Double> bounds = new EnumMap<>(Metric.class);
    for (int i = 0; i < count; i++) {
      int position = in.readByte();
      (position < BOUND ? values : bounds).put(METRICS[position % BOUND], in.readDouble());
    }
    return new Reading(count == DIVERGED, values, bounds);
  }
}
