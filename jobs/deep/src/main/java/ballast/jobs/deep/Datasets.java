package ballast.jobs.deep;

import static java.util.Objects.requireNonNull;

import ballast.common.random.RandomStream;
import ballast.common.random.Streams;
import ballast.jobs.vision.DeepExperiment;
import ballast.jobs.vision.ImageSet;
import ballast.jobs.vision.Images;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The images of one replica.
 *
 * @param replacements one for each neighbouring dataset
 */
record Datasets(List<Picture> training, List<Replacement> replacements, List<Picture> test) {
  record Replacement(int row, Picture picture) {}

  /** Replacements are training images that were not drawn, or test images if all were. */
  static Datasets draw(DeepExperiment experiment, Streams streams) {
    ImageSet images = requireNonNull(experiment.images());
    List<Picture> pool = shuffled(all(images.training()), streams.open(Streams.Purpose.DATA));
    int n = experiment.data().rows();
    List<Picture> spare = n < pool.size() ? pool.subList(n, pool.size()) : all(images.test());
    RandomStream random = streams.open(Streams.Purpose.NEIGHBOUR);
    List<Replacement> replacements = new ArrayList<>();
    while (replacements.size() < experiment.neighbours()) {
      replacements.add(
          new Replacement((int) random.below(n), spare.get((int) random.below(spare.size()))));
    }
    return new Datasets(
        pool.subList(0, n), replacements, all(images.test()).subList(0, experiment.testRows()));
  }

  /** Run 0 is the base run, and the others are its neighbours. */
  List<Picture> ofRun(int run) {
    List<Picture> rows = new ArrayList<>(training);
    if (run > 0) {
      rows.set(replacements.get(run - 1).row(), replacements.get(run - 1).picture());
    }
    return rows;
  }

  static List<Picture> shuffled(List<Picture> pictures, RandomStream random) {
    List<Picture> order = new ArrayList<>(pictures);
    for (int i = 0; i < order.size(); i++) {
      Collections.swap(order, i, i + (int) random.below(order.size() - i));
    }
    return order;
  }

  private static List<Picture> all(Images set) {
    return IntStream.range(0, set.size()).mapToObj(index -> new Picture(set, index)).toList();
  }
}
