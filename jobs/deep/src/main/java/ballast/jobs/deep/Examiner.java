package ballast.jobs.deep;

import ballast.common.attack.GradientAttack;
import ballast.common.measure.Metric;
import ballast.common.measure.Reading;
import ballast.common.measure.ReplicaResult;
import ballast.common.random.RandomStream;
import ballast.common.random.Streams;
import ballast.jobs.vision.DeepExperiment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.collections4.ListUtils;

/** Measures a replica's runs at the end of an epoch. */
record Examiner(DeepExperiment experiment, Datasets datasets, Streams streams) {
  private static final int BATCH = 32;

  /** Shares of right answers, and the mean cross-entropy at the attacked images. */
  record Marks(double accuracy, double robustAccuracy, double loss) {}

  ReplicaResult measure(List<Learner> runs, int epoch) {
    if (runs.stream().allMatch(Learner::isFinite)) {
      Map<Metric, Double> values = baseValues(runs.get(0), epoch);
      List<ReplicaResult.Pair> pairs = new ArrayList<>();
      for (Datasets.Replacement replacement : datasets.replacements()) {
        Learner neighbour = runs.get(1 + pairs.size());
        List<Picture> replaced = List.of(datasets.training().get(replacement.row()));
        pairs.add(
            new ReplicaResult.Pair(
                replacement.row(),
                runs.get(0).distance(neighbour),
                Math.abs(mark(runs.get(0), replaced).loss() - mark(neighbour, replaced).loss())));
      }
      pairs.stream()
          .mapToDouble(ReplicaResult.Pair::argumentDistance)
          .average()
          .ifPresent(mean -> values.put(Metric.ARGUMENT_DISTANCE, mean));
      pairs.stream()
          .mapToDouble(ReplicaResult.Pair::lossDistance)
          .average()
          .ifPresent(mean -> values.put(Metric.LOSS_DISTANCE, mean));
      if (values.values().stream().allMatch(Double::isFinite)) {
        return new ReplicaResult(new Reading(false, values, Map.of()), pairs, List.of());
      }
    }
    return new ReplicaResult(
        Reading.DIVERGED,
        datasets.replacements().stream()
            .map(each -> new ReplicaResult.Pair(each.row(), Double.NaN, Double.NaN))
            .toList(),
        List.of());
  }

  private Map<Metric, Double> baseValues(Learner base, int epoch) {
    Marks training = mark(base, datasets.training());
    Marks test = mark(base, datasets.test());
    Map<Metric, Double> values = new EnumMap<>(Metric.class);
    values.put(Metric.TRAIN_ACCURACY, training.accuracy());
    values.put(Metric.TEST_ACCURACY, test.accuracy());
    values.put(Metric.ROBUST_TRAIN_ACCURACY, training.robustAccuracy());
    values.put(Metric.ROBUST_TEST_ACCURACY, test.robustAccuracy());
    values.put(Metric.ROBUST_ACCURACY_GAP, training.robustAccuracy() - test.robustAccuracy());
    values.put(Metric.TRAIN_RISK, training.loss());
    values.put(Metric.POPULATION_RISK, test.loss());
    values.put(Metric.GENERALIZATION_GAP, test.loss() - training.loss());
    values.put(Metric.GRADIENT_EVALUATIONS, (double) epoch * datasets.training().size());
    return values;
  }

  /** An image is robustly right only if it is right both as it is and as attacked. */
  Marks mark(Learner learner, List<Picture> pictures) {
    RandomStream random = streams.open(Streams.Purpose.ATTACK);
    GradientAttack attack = experiment.evaluation();
    double right = 0;
    double robust = 0;
    double loss = 0;
    try (Network network = learner.open()) {
      for (List<Picture> batch : ListUtils.partition(pictures, BATCH)) {
        float[] pixels = Picture.pixels(batch);
        int[] labels = Picture.labels(batch);
        Logits clean = network.predict(pixels);
        Logits attacked =
            attack == null
                ? clean
                : network.predict(
                    new PixelAttack(attack, experiment.shape().pixels())
                        .raiseCrossEntropy(network, pixels, labels, random));
        for (int row = 0; row < labels.length; row++) {
          right += clean.isRight(row, labels[row]) ? 1 : 0;
          robust += clean.isRight(row, labels[row]) && attacked.isRight(row, labels[row]) ? 1 : 0;
          loss += attacked.crossEntropy(row, labels[row]);
        }
      }
    }
    return new Marks(right / pictures.size(), robust / pictures.size(), loss / pictures.size());
  }
}
