package ballast.jobs.vision;

import ballast.common.measure.ReplicaResult;
import ballast.common.random.Streams;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import java.util.Optional;
import java.util.ServiceLoader;

/** What the deep-learning plug-in provides, through {@link ServiceLoader}. */
@Internal
public interface DeepTrainer {
  /**
   * The end of an epoch.
   *
   * @param networks the base run and its neighbours, in a form that only the trainer reads
   * @param measured present at checkpoints and after the last epoch
   */
  @SuppressWarnings("ArrayRecordComponent") // Megabytes that are handed on, and never compared.
  record Epoch(byte[] networks, Optional<ReplicaResult> measured) {}

  /** Trains one epoch, counted from 1, from the last one's networks; the first is given none. */
  Epoch train(DeepExperiment experiment, Streams streams, int epoch, byte[] networks, int gpu);

  static DeepTrainer installed() {
    return ServiceLoader.load(DeepTrainer.class)
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "a wide-resnet needs the plug-in ballast-deep.jar; build it in a checkout with"
                        + " 'mvn -Pdeep -Dquick -DskipTests package', which the launcher there then"
                        + " uses, and elsewhere give jobs/deep/target/ballast-deep.jar to"
                        + " BALLAST_CLASSPATH or spark-submit --jars"));
  }
}
