package ballast.jobs.results;

import ballast.common.measure.Reading;
import ballast.common.measure.ReplicaResult;
import ballast.common.settings.Internal;
import ballast.jobs.vision.DeepExperiment;
import ballast.jobs.vision.DeepTrainer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A deep replica after some epochs: its networks, and what has been measured so far. */
@Internal
public final class EpochState {
  static final EpochState START =
      new EpochState(0, 0, new ReplicaResult(Reading.DIVERGED, List.of(), List.of()), new byte[0]);

  private final int epochs;
  private final double seconds;
  private final ReplicaResult measured;
  private final byte[] networks;

  private EpochState(int epochs, double seconds, ReplicaResult measured, byte[] networks) {
    this.epochs = epochs;
    this.seconds = seconds;
    this.measured = measured;
    this.networks = networks;
  }

  public static EpochState of(byte[] bytes) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    return new EpochState(in.readInt(), in.readDouble(), ReplicaCodec.read(in), in.readAllBytes());
  }

  public byte[] toBytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(epochs);
    out.writeDouble(seconds);
    out.write(encodedResult());
    out.write(networks);
    return bytes.toByteArray();
  }

  public EpochState after(DeepTrainer.Epoch epoch, DeepExperiment experiment, double time) {
    ReplicaResult latest = epoch.measured().orElse(measured);
    List<Reading> checkpoints = new ArrayList<>(measured.checkpoints());
    if (experiment.checkpoints().contains(epochs + 1L)) {
      checkpoints.add(latest.output());
    }
    return new EpochState(
        epochs + 1,
        seconds + time,
        new ReplicaResult(latest.output(), latest.pairs(), checkpoints),
        epoch.networks());
  }

  public int epochs() {
    return epochs;
  }

  public double seconds() {
    return seconds;
  }

  public byte[] networks() {
    return networks;
  }

  public byte[] encodedResult() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ReplicaCodec.write(measured, new DataOutputStream(bytes));
    return bytes.toByteArray();
  }
}
