package ballast.jobs.deep;

import ballast.common.random.RandomStream;
import ballast.common.random.Streams;
import ballast.common.settings.Internal;
import ballast.jobs.vision.DeepExperiment;
import ballast.jobs.vision.DeepTrainer;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.collections4.ListUtils;

/** Trains a base run and its neighbours for one epoch, with the same order of rows and noise. */
@Internal
public final class TorchTrainer implements DeepTrainer {
  @Override
  public Epoch train(
      DeepExperiment experiment, Streams streams, int epoch, byte[] networks, int gpu) {
    Datasets datasets = Datasets.draw(experiment, streams);
    FloatBuffer stored = ByteBuffer.wrap(networks).asFloatBuffer();
    List<Learner> runs = new ArrayList<>();
    for (int run = 0; run <= experiment.neighbours(); run++) {
      Learner learner = new Learner(experiment, gpu);
      if (epoch == 1) {
        learner.initialise(streams.open(Streams.Purpose.INITIALISATION));
      } else {
        learner.arrays().forEach(stored::get);
      }
      if (learner.isFinite()) {
        pass(experiment, learner, datasets.ofRun(run), epoch, streams.child(epoch));
      }
      runs.add(learner);
    }
    return new Epoch(
        toBytes(runs.stream().flatMap(run -> run.arrays().stream()).toList()),
        experiment.measuresAfter(epoch)
            ? Optional.of(new Examiner(experiment, datasets, streams).measure(runs, epoch))
            : Optional.empty());
  }

  static void pass(
      DeepExperiment experiment, Learner learner, List<Picture> rows, int epoch, Streams streams) {
    List<List<Picture>> batches =
        ListUtils.partition(
            Datasets.shuffled(rows, streams.open(Streams.Purpose.SAMPLING)),
            experiment.algorithm().batchSize());
    RandomStream shifts = streams.open(Streams.Purpose.INPUT_NOISE);
    for (int step = 0; step < batches.size(); step++) {
      float[] pixels = Picture.pixels(batches.get(step));
      learner.step(
          experiment.data().augment()
              ? Picture.augmented(pixels, experiment.shape(), shifts)
              : pixels,
          Picture.labels(batches.get(step)),
          experiment.algorithm().stepSizeIn(epoch),
          streams.child(step));
    }
  }

  private static byte[] toBytes(List<float[]> arrays) {
    ByteBuffer bytes =
        ByteBuffer.allocate(
            Math.toIntExact(Float.BYTES * arrays.stream().mapToLong(array -> array.length).sum()));
    arrays.forEach(bytes.asFloatBuffer()::put);
    return bytes.array();
  }
}
