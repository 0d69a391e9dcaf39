package ballast.common.loss;

import ballast.common.model.Model;
import java.io.Serializable;

/** What a model is trained to make small. Most losses are a {@link MarginLoss}. */
public interface Loss extends Serializable {
  /** Whether the labels must be −1 and +1. */
  boolean classifies();

  /**
   * What holds on rows and parameters of at most these lengths. Privacy proofs rely on it, so a
   * loss that says nothing is refused by the algorithms that need more than clipping.
   */
  default LossBounds bounds(double rowNorm, double radius) {
    return LossBounds.UNKNOWN;
  }

  /** M, if every value lies between 0 and M. */
  default double ceiling() {
    return Double.POSITIVE_INFINITY;
  }

  /** This loss under a model, for one thread. */
  ExampleLoss of(Model model, int dimension);
}
