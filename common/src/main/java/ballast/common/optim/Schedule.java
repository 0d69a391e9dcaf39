package ballast.common.optim;

import ballast.common.data.Replacement;
import ballast.common.privacy.Guarantee;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An algorithm with every number fixed. Training is a pure function of it, data and streams. */
public interface Schedule extends Serializable {
  Workload workload();

  default Demands demands() {
    return Demands.PLAIN;
  }

  /** What the schedule spends, if it is private. */
  default Optional<Guarantee> guarantee() {
    return Optional.empty();
  }

  /** Whether the guarantee covers the output alone, so that there can be no checkpoints. */
  default boolean hidesIterates() {
    return false;
  }

  /** False for a mechanism whose output is not a model's parameters, and so can only be audited. */
  default boolean fitsAModel() {
    return true;
  }

  default Theory theory() {
    return Theory.NONE;
  }

  /** The numbers that were settled, by name, for the user to see. */
  default Map<String, Double> facts() {
    return Map.of();
  }

  Fit train(Training training);

  /**
   * The fit on the dataset, followed by the fit on each neighbour. Replaying the streams couples
   * the runs of any algorithm; override this only to get the same law with less work. A schedule
   * that wraps another must forward it.
   */
  default List<Fit> trainCoupled(Training training, List<Replacement> replacements) {
    List<Fit> fits = new ArrayList<>(List.of(train(training)));
    for (Replacement replacement : replacements) {
      fits.add(train(training.on(replacement.applyTo(training.examples()))));
    }
    return fits;
  }
}
