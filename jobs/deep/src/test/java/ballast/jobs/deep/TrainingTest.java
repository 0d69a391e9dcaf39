package ballast.jobs.deep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.djl.ndarray.NDManager;
import ballast.common.attack.GradientAttack;
import ballast.common.attack.Threat;
import ballast.common.geometry.Norm;
import ballast.common.random.RandomStream;
import ballast.common.random.Streams;
import ballast.jobs.vision.DeepExperiment;
import ballast.jobs.vision.DeepLoss;
import ballast.jobs.vision.DeepTrainer;
import ballast.jobs.vision.EpochSgd;
import ballast.jobs.vision.ImageData;
import ballast.jobs.vision.ImageFormat;
import ballast.jobs.vision.ImageSet;
import ballast.jobs.vision.Images;
import ballast.jobs.vision.WideResNet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainingTest {
  private static final Streams STREAMS = new Streams(1, 0);
  private static final Path FASHION = Path.of("/usr/share/datasets/fashion-mnist");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"l2, 0.7, false", "l2, 0.7, true", "linf, 0.1, false", "linf, 0.1, true"})
  void perturbationsStayInTheirBallAndPixelsInRange(String norm, double radius, boolean randomStart)
      throws IOException {
    DeepExperiment experiment =
        Fixtures.experiment(
            folder,
            "attack={kind: pgd, steps: 6, norm: "
                + norm
                + ", radius: "
                + radius
                + ", random-start: "
                + randomStart
                + "}");
    List<Picture> batch = Datasets.draw(experiment, STREAMS).training();
    float[] clean = Picture.pixels(batch);
    int each = experiment.shape().pixels();
    PixelAttack attack = new PixelAttack(experiment.attack(), each);
    RandomStream random = STREAMS.open(Streams.Purpose.ATTACK);
    try (Network network = Fixtures.trained(experiment, batch, STREAMS, 0).open()) {
      for (float[] moved :
          List.of(
              attack.raiseCrossEntropy(network, clean, Picture.labels(batch), random),
              attack.raiseDivergence(network, clean, random))) {
        assertTrue(IntStream.range(0, moved.length).allMatch(p -> moved[p] >= 0 && moved[p] <= 1));
        for (int start = 0; start < moved.length; start += each) {
          double[] move =
              IntStream.range(start, start + each)
                  .mapToDouble(p -> Math.abs((double) moved[p] - clean[p]))
                  .toArray();
          double size =
              norm.equals("l2")
                  ? Math.sqrt(Arrays.stream(move).map(m -> m * m).sum())
                  : Arrays.stream(move).max().orElseThrow();
          assertTrue(size <= radius * (1 + 1e-14) && size > 0.5 * radius, "moved by " + size);
        }
      }
    }
  }

  @Test
  void identicalDatasetsGiveDistanceZeroEvenOnAnotherThread() throws Exception {
    DeepExperiment experiment =
        Fixtures.experiment(
            folder,
            "loss=trades",
            "data.augment=true",
            "model.parametric-noise=true",
            "model.activation=softplus-backward");
    Datasets datasets = Datasets.draw(experiment, STREAMS);
    CompletableFuture<Learner> twin =
        CompletableFuture.supplyAsync(
            () -> Fixtures.trained(experiment, datasets.ofRun(0), STREAMS, 2));
    Learner base = Fixtures.trained(experiment, datasets.ofRun(0), STREAMS, 2);
    assertEquals(0, base.distance(twin.get()));
    assertTrue(base.distance(Fixtures.trained(experiment, datasets.ofRun(1), STREAMS, 2)) > 0);
  }

  @Test
  void epochsThatPassTheirStateAsBytesEqualAnUnbrokenRun() throws IOException {
    DeepExperiment experiment = Fixtures.experiment(folder, "model.parametric-noise=true");
    DeepTrainer.Epoch epoch = new DeepTrainer.Epoch(new byte[0], Optional.empty());
    for (int number = 1; number <= 3; number++) {
      epoch = DeepTrainer.installed().train(experiment, STREAMS, number, epoch.networks(), 0);
    }
    Datasets datasets = Datasets.draw(experiment, STREAMS);
    List<Learner> unbroken =
        IntStream.of(0, 1)
            .mapToObj(run -> Fixtures.trained(experiment, datasets.ofRun(run), STREAMS, 3))
            .toList();
    assertEquals(
        new Examiner(experiment, datasets, STREAMS).measure(unbroken, 3),
        epoch.measured().orElseThrow());
  }

  @Test
  void theNoisesSizesAreSparedWeightDecay() throws IOException {
    DeepExperiment experiment =
        Fixtures.experiment(
            folder, "attack=none", "algorithm.weight-decay=0.5", "model.parametric-noise=true");
    List<Picture> batch = Datasets.draw(experiment, STREAMS).training();
    Learner learner = Fixtures.trained(experiment, batch, STREAMS, 0);
    int sizes = learner.parameters.length - 1;
    double slope =
        learner.gradient(Picture.pixels(batch), Picture.labels(batch), STREAMS)[sizes][0];
    learner.step(Picture.pixels(batch), Picture.labels(batch), 0.1, STREAMS);
    assertEquals(0.1 - 0.1 * slope, learner.parameters[sizes][0], 1e-6);
  }

  @Test
  void aStepFollowsMomentumAndWeightDecay() throws IOException {
    DeepExperiment experiment =
        Fixtures.experiment(folder, "attack=none", "algorithm.weight-decay=0.5");
    List<Picture> batch = Datasets.draw(experiment, STREAMS).training();
    Learner learner = Fixtures.trained(experiment, batch, STREAMS, 0);
    double velocity = 0;
    for (int step = 0; step < 2; step++) {
      double weight = learner.parameters[0][0];
      velocity =
          0.9 * velocity
              + learner.gradient(Picture.pixels(batch), Picture.labels(batch), STREAMS)[0][0]
              + 0.5 * weight;
      learner.step(Picture.pixels(batch), Picture.labels(batch), 0.1, STREAMS);
      assertEquals(weight - 0.1 * velocity, learner.parameters[0][0], 1e-7);
    }
  }

  /** Each of the 162 outcomes is missed by 4,000 draws with a chance under 10⁻¹⁰. */
  @Test
  void augmentationShiftsByUpToFourAndMirrorsAllChannelsAlike() {
    Images.Shape shape = new Images.Shape(2, 12, 12);
    float[] pixels = new float[shape.pixels()];
    for (int channel = 0; channel < 2; channel++) {
      pixels[144 * channel + 5 * 12 + 5] = 1;
      pixels[144 * channel + 5 * 12 + 6] = 0.5f;
    }
    RandomStream random = STREAMS.open(Streams.Purpose.INPUT_NOISE);
    Set<String> outcomes = new HashSet<>();
    for (int draw = 0; draw < 4000; draw++) {
      float[] moved = Picture.augmented(pixels, shape, random);
      assertArrayEquals(Arrays.copyOf(moved, 144), Arrays.copyOfRange(moved, 144, 288));
      assertEquals(3, IntStream.range(0, 288).mapToDouble(p -> moved[p]).sum());
      outcomes.add(Arrays.toString(moved));
    }
    assertEquals(9 * 9 * 2, outcomes.size());
  }

  @Test
  void aStepThatIsFarTooLongDiverges() throws IOException {
    DeepExperiment experiment =
        Fixtures.experiment(folder, "algorithm.step-size=1e30", "algorithm.epochs=1");
    assertTrue(
        DeepTrainer.installed()
            .train(experiment, STREAMS, 1, new byte[0], 0)
            .measured()
            .orElseThrow()
            .output()
            .diverged());
  }

  @Test
  void thePublishedNetworkTakesAStep() {
    byte[] pixels = new byte[4 * 3072];
    new SplittableRandom(1).nextBytes(pixels);
    Images images = new Images(new Images.Shape(3, 32, 32), pixels, new byte[] {0, 3, 9, 5});
    GradientAttack attack = new GradientAttack(new Threat(Norm.L2, 0.5), 10, 0.125, false);
    DeepExperiment experiment =
        new DeepExperiment(
            new ImageData(ImageFormat.CIFAR, "", 4, 4, true),
            new ImageSet(images, images),
            new WideResNet(34, 1, WideResNet.Rectifier.SOFTPLUS_BACKWARD, true),
            new DeepLoss(6),
            attack,
            attack,
            new EpochSgd(100, 128, 0.1, 0.9, 2e-4, 0.1),
            0,
            List.of());
    List<Picture> rows = Datasets.draw(experiment, STREAMS).training();
    Learner before = Fixtures.trained(experiment, rows, STREAMS, 0);
    Learner after = Fixtures.trained(experiment, rows, STREAMS, 1);
    assertTrue(after.isFinite());
    for (int t = 0; t < before.parameters.length; t++) {
      assertFalse(Arrays.equals(before.parameters[t], after.parameters[t]), "tensor " + t);
    }
  }

  @Test
  void everyNativeArrayIsReleasedAndTheEngineIsOffline() throws IOException {
    DeepExperiment experiment =
        Fixtures.experiment(
            folder, "algorithm.epochs=1", "model.activation=softplus-backward", "loss=trades");
    NDManager root;
    try (NDManager probe = Torch.newManager(0)) {
      root = probe.getParentManager();
    }
    int before = root.getManagedArrays().size();
    DeepTrainer.installed().train(experiment, STREAMS, 1, new byte[0], 0);
    assertEquals(before, root.getManagedArrays().size());
    assertTrue(ai.djl.util.Utils.isOfflineMode());
  }

  /**
   * On 300 test images a share's standard error is under 0.03, so the margin of 0.15 is not luck.
   */
  @Test
  void onFashionAdversarialTrainingResistsAnAttackThatBreaksPlainTraining() throws IOException {
    assumeTrue(Files.isDirectory(FASHION), "needs Debian's dataset-fashion-mnist");
    Map<String, Examiner.Marks> marks = new HashMap<>();
    for (String training : List.of("0", "0.1")) {
      Learner learner = null;
      for (String attack : List.of("fgm", "pgd")) {
        DeepExperiment experiment =
            Fixtures.experiment(
                folder,
                "data={kind: idx, path: " + FASHION + ", n: 600, test-rows: 300}",
                "algorithm={kind: epoch-sgd, epochs: 8, batch-size: 20}",
                "attack={kind: pgd, norm: linf, steps: 3, radius: " + training + "}",
                "evaluation-attack={norm: linf, radius: 0.1, kind: "
                    + (attack.equals("pgd") ? "pgd, steps: 20}" : "fgm}"));
        Datasets datasets = Datasets.draw(experiment, STREAMS);
        learner =
            learner != null
                ? learner
                : Fixtures.trained(experiment, datasets.training(), STREAMS, 8);
        marks.put(
            training + attack,
            new Examiner(experiment, datasets, STREAMS).mark(learner, datasets.test()));
      }
      assertTrue(
          marks.get(training + "pgd").robustAccuracy()
              <= marks.get(training + "fgm").robustAccuracy(),
          marks::toString);
      assertTrue(
          marks.get(training + "pgd").loss() >= marks.get(training + "fgm").loss(),
          marks::toString);
    }
    assertTrue(
        marks.get("0.1pgd").robustAccuracy() > marks.get("0pgd").robustAccuracy() + 0.15,
        marks::toString);
  }
}
