package ballast.jobs.deep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ballast.common.random.RandomStream;
import ballast.common.random.Streams;
import ballast.jobs.vision.DeepExperiment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Gradients against central differences along themselves. The network is in single precision, which
 * limits the agreement to about a hundredth of the gradient's length.
 */
class GradientTest {
  private static final Streams STREAMS = new Streams(1, 0);
  private static final double STEP = 2e-3;

  @TempDir Path folder;

  private static double length(float[]... arrays) {
    return Math.sqrt(
        Arrays.stream(arrays)
            .mapToDouble(
                array ->
                    IntStream.range(0, array.length).mapToDouble(j -> array[j] * array[j]).sum())
            .sum());
  }

  private static float[] moved(float[] point, float[] direction, double size) {
    float[] moved = new float[point.length];
    for (int j = 0; j < moved.length; j++) {
      moved[j] = (float) (point[j] + size * direction[j]);
    }
    return moved;
  }

  /** Along the gradient itself, the slope must be its length. */
  private static void assertGradient(
      float[] point, float[] gradient, ToDoubleFunction<float[]> function) {
    double length = length(gradient);
    double slope =
        (function.applyAsDouble(moved(point, gradient, STEP / length))
                - function.applyAsDouble(moved(point, gradient, -STEP / length)))
            / (2 * STEP);
    assertEquals(length, slope, 0.01 * length + 2e-4);
  }

  /** The training loss, with each batch normalised by its own statistics. */
  private static double loss(
      Learner learner,
      float[][] weights,
      List<float[]> batches,
      int[] labels,
      double tradesWeight) {
    double[] loss = {0};
    try (Network network = learner.open(weights)) {
      network.weightGradient(
          batches,
          logits -> {
            for (int row = 0; row < labels.length; row++) {
              loss[0] +=
                  (logits.get(0).crossEntropy(row, labels[row])
                          + tradesWeight
                              * logits.get(0).divergence(row, logits.get(logits.size() - 1)))
                      / labels.length;
            }
            return logits.stream().map(each -> each.crossEntropySlopes(labels, 0)).toList();
          });
    }
    return loss[0];
  }

  @ParameterizedTest
  @ValueSource(strings = {"cross-entropy", "trades"})
  void inEveryTensor(String kind) throws IOException {
    DeepExperiment experiment =
        Fixtures.experiment(
            folder, "model.activation=softplus", "loss=" + kind, "attack.radius=0.3");
    List<Picture> batch = Datasets.draw(experiment, STREAMS).training().subList(0, 6);
    float[] pixels = Picture.pixels(batch);
    int[] labels = Picture.labels(batch);
    Learner learner = Fixtures.trained(experiment, batch, STREAMS, 0);
    PixelAttack attack = new PixelAttack(experiment.attack(), experiment.shape().pixels());
    List<float[]> batches;
    try (Network network = learner.open()) {
      RandomStream random = STREAMS.open(Streams.Purpose.ATTACK);
      batches =
          experiment.loss().isTrades()
              ? List.of(pixels, attack.raiseDivergence(network, pixels, random))
              : List.of(attack.raiseCrossEntropy(network, pixels, labels, random));
    }
    float[][] gradient = learner.gradient(pixels, labels, STREAMS);
    for (int t = 0; t < experiment.tensors().size(); t++) {
      int tensor = t;
      assertGradient(
          learner.parameters[t],
          gradient[t],
          values -> {
            float[][] weights = Arrays.copyOf(learner.parameters, experiment.tensors().size());
            weights[tensor] = values;
            return loss(learner, weights, batches, labels, experiment.loss().tradesWeight());
          });
    }
  }

  @Test
  void inTheSizesOfParametricNoise() throws IOException {
    DeepExperiment experiment =
        Fixtures.experiment(
            folder, "model.activation=softplus", "model.parametric-noise=true", "attack=none");
    List<Picture> batch = Datasets.draw(experiment, STREAMS).training().subList(0, 6);
    Learner learner = Fixtures.trained(experiment, batch, STREAMS, 0);
    int count = experiment.tensors().size();
    float[][] noise = learner.noise(STREAMS.open(Streams.Purpose.PARAMETER_NOISE));
    assertEquals(10, Arrays.stream(noise).filter(draws -> draws.length > 0).count());
    assertGradient(
        learner.parameters[count],
        learner.gradient(Picture.pixels(batch), Picture.labels(batch), STREAMS)[count],
        sizes ->
            loss(
                learner,
                IntStream.range(0, count)
                    .mapToObj(
                        t ->
                            noise[t].length == 0
                                ? learner.parameters[t]
                                : moved(learner.parameters[t], noise[t], sizes[t]))
                    .toArray(float[][]::new),
                List.of(Picture.pixels(batch)),
                Picture.labels(batch),
                0));
  }

  @Test
  void inThePixels() throws IOException {
    DeepExperiment experiment = Fixtures.experiment(folder, "model.activation=softplus");
    List<Picture> one = Datasets.draw(experiment, STREAMS).training().subList(0, 1);
    int[] label = Picture.labels(one);
    try (Network network = Fixtures.trained(experiment, one, STREAMS, 0).open()) {
      float[] gradient =
          network.inputGradient(Picture.pixels(one), logits -> logits.crossEntropySlopes(label, 1));
      assertGradient(
          Picture.pixels(one),
          gradient,
          pixels -> network.predict(pixels).crossEntropy(0, label[0]));
      float[] direction =
          network.inputGradient(Picture.pixels(one), logits -> logits.attackSlopes(label));
      assertEquals(
          0,
          length(moved(gradient, direction, -length(gradient) / length(direction))),
          1e-4 * length(gradient));
    }
  }

  /**
   * With a zero scale, the last batch norm's outputs are its shifts, so each slope can be read off.
   */
  @Test
  void softplusBackwardIsReluForwardWithASigmoidsSlope() throws IOException {
    Map<String, float[]> slopes = new HashMap<>();
    Map<String, Double> losses = new HashMap<>();
    float[] shifts = new float[64];
    for (int c = 0; c < shifts.length; c++) {
      shifts[c] = (c - 20.5f) / 100;
    }
    for (String activation : List.of("relu", "softplus-backward")) {
      DeepExperiment experiment =
          Fixtures.experiment(folder, "model.activation=" + activation, "attack=none");
      List<Picture> batch = Datasets.draw(experiment, STREAMS).training().subList(0, 4);
      Learner learner = Fixtures.trained(experiment, batch, STREAMS, 0);
      int count = experiment.tensors().size();
      losses.put(
          activation,
          loss(
              learner,
              Arrays.copyOf(learner.parameters, count),
              List.of(Picture.pixels(batch)),
              Picture.labels(batch),
              0));
      Arrays.fill(learner.parameters[count - 4], 0);
      learner.parameters[count - 3] = shifts;
      slopes.put(
          activation,
          learner.gradient(Picture.pixels(batch), Picture.labels(batch), STREAMS)[count - 3]);
    }
    assertEquals(losses.get("relu"), losses.get("softplus-backward"));
    for (int c = 0; c < shifts.length; c++) {
      if (shifts[c] > 0) {
        assertEquals(
            slopes.get("relu")[c] / (1 + Math.exp(-10 * shifts[c])),
            slopes.get("softplus-backward")[c],
            1e-6);
      } else {
        assertTrue(slopes.get("relu")[c] == 0 && slopes.get("softplus-backward")[c] != 0);
      }
    }
  }

  @Test
  void anAttackStillHasADirectionAtASurePrediction() {
    assertArrayEquals(
        new float[] {-1, 1, 0},
        new Logits(new float[] {500, 0, -500}, 3).attackSlopes(new int[] {0}));
    assertArrayEquals(
        new float[] {(float) Math.expm1(-1), (float) -Math.expm1(-1), 0},
        new Logits(new float[] {500, 1, -500}, 3)
            .divergenceAttackSlopes(new Logits(new float[] {500, 0, -500}, 3)),
        1e-6f);
  }
}
