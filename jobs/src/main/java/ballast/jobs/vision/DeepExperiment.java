package ballast.jobs.vision;

import static java.util.Objects.requireNonNull;

import ballast.common.attack.GradientAttack;
import ballast.common.measure.Cost;
import ballast.common.measure.Metric;
import ballast.common.measure.Simulation;
import ballast.common.privacy.Guarantee;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.jobs.io.Messages;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A cell that trains a deep network on images. It can be planned without the engine or the data.
 *
 * @param images null if their folder is absent
 * @param attack null for plain training
 * @param evaluation the attack on which robust figures are measured, or null for none
 * @param checkpoints epochs
 */
@Internal
public record DeepExperiment(
    ImageData data,
    @Nullable ImageSet images,
    WideResNet model,
    DeepLoss loss,
    @Nullable GradientAttack attack,
    @Nullable GradientAttack evaluation,
    EpochSgd algorithm,
    int neighbours,
    List<Long> checkpoints)
    implements Simulation {
  private static final int USUAL_CLASSES = 10;

  /** Just under Spark's default limit on a job's results. */
  private static final double MOST_STATE_BYTES = 1e9;

  /** Fitted to one AVX2 core, for one pass through the network in either direction. */
  private static final double MULTIPLY_ADD_NANOS = 0.035;

  private static final double ACTIVATION_NANOS = 5;

  public DeepExperiment {
    if (images != null && data.rows() > images.training().size()) {
      throw BadInputException.about(
          "data.n",
          "data.n is "
              + data.rows()
              + ", but there are "
              + images.training().size()
              + " training images; lower it");
    }
  }

  /** Refuses a cell whose data or engine is missing, or whose networks the driver cannot hold. */
  public void requireRunnable() {
    double bytes = 2.0 * Float.BYTES * (1 + neighbours) * requireNonNull(facts().get("parameters"));
    if (bytes > Math.min(MOST_STATE_BYTES, (double) Runtime.getRuntime().maxMemory() / 8)) {
      throw new BadInputException(
          "a replica's networks take "
              + Messages.bytes(bytes)
              + ", too much to pass through the driver after each epoch; lower neighbours or"
              + " model.width"
              + (bytes > MOST_STATE_BYTES ? "" : ", or give the driver eight times that memory"));
    }
    if (images == null) {
      throw new BadInputException(
          "there is no folder "
              + data.path()
              + "; "
              + data.format().remedy
              + ", and set data.path to that folder");
    }
    DeepTrainer.installed();
  }

  public Images.Shape shape() {
    return images == null ? data.format().usualShape() : images.training().shape();
  }

  public List<WideResNet.Tensor> tensors() {
    return model.tensors(shape().channels(), images == null ? USUAL_CLASSES : images.classes());
  }

  public int testRows() {
    return images == null ? data.testRows() : Math.min(data.testRows(), images.test().size());
  }

  public boolean measuresAfter(int epoch) {
    return epoch == algorithm.epochs() || checkpoints.contains((long) epoch);
  }

  @Override
  public Optional<Guarantee> guarantee() {
    return Optional.empty();
  }

  @Override
  public Map<String, Double> facts() {
    return Map.of(
        "parameters",
        tensors().stream().mapToDouble(WideResNet.Tensor::size).sum(),
        "steps",
        algorithm.epochs() * Math.ceil((double) data.rows() / algorithm.batchSize()),
        "multiply_adds",
        model.effort(shape()).multiplyAdds());
  }

  @Override
  public long rows() {
    return data.rows();
  }

  @Override
  public Cost cost() {
    double runs = 1 + neighbours;
    double examples = runs * algorithm.epochs() * data.rows();
    double readings =
        checkpoints.size() + (checkpoints.contains((long) algorithm.epochs()) ? 0 : 1);
    // An input gradient is two passes, and a gradient in the weights three.
    double passes =
        examples * (3 + (attack == null ? 0 : 2 * attack.steps()) + (loss.isTrades() ? 4 : 0))
            + readings
                * (data.rows() + testRows())
                * (1 + (evaluation == null ? 0 : 1 + 2 * evaluation.steps()));
    WideResNet.Effort effort = model.effort(shape());
    return new Cost(
        examples,
        passes
            * (MULTIPLY_ADD_NANOS * effort.multiplyAdds() + ACTIVATION_NANOS * effort.activations())
            / 1e9,
        (24 + 48 * runs) * requireNonNull(facts().get("parameters"))
            + 48.0 * algorithm.batchSize() * shape().pixels(),
        24 * runs + 16 * metrics().size() * (1 + readings),
        false);
  }

  @Override
  public Set<Metric> metrics() {
    Set<Metric> metrics =
        EnumSet.of(
            Metric.TRAIN_RISK,
            Metric.POPULATION_RISK,
            Metric.GENERALIZATION_GAP,
            Metric.GRADIENT_EVALUATIONS,
            Metric.TRAIN_ACCURACY,
            Metric.TEST_ACCURACY,
            Metric.ROBUST_TRAIN_ACCURACY,
            Metric.ROBUST_TEST_ACCURACY,
            Metric.ROBUST_ACCURACY_GAP);
    if (neighbours > 0) {
      metrics.addAll(List.of(Metric.ARGUMENT_DISTANCE, Metric.LOSS_DISTANCE));
    }
    return metrics;
  }
}
