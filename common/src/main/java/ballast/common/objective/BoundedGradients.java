package ballast.common.objective;

import ballast.common.data.Examples;
import ballast.common.geometry.Norms;
import ballast.common.random.RandomStream;
import ballast.common.random.Streams;
import java.util.Arrays;

/**
 * Gradients that each depend on one row alone and are bounded one by one. A gradient that is not
 * finite counts as zero, and so does an empty slot, whose label is NaN.
 */
abstract sealed class BoundedGradients extends Gradients
    permits ClampedGradients, ClippedGradients {
  private final AttackedExample attacked;

  BoundedGradients(Objective objective, Examples examples, Streams streams, int maxRuns) {
    super(objective, examples, streams, maxRuns);
    attacked = new AttackedExample(objective, streams);
  }

  /**
   * A row's gradient must not depend on which other rows were sampled, so its draws are its own.
   */
  @Override
  final void beginRow(long row) {
    long key = RandomStream.mix(batches) + row;
    inputNoise.seek(key);
    attacked.attacker.seek(key);
  }

  @Override
  final void nextExample() {
    attacked.attacker.nextExample();
  }

  /** Writes one example's gradient after its attack, and returns its length. */
  final double differentiate(double[] theta, double[] x, double y, double[] gradient) {
    Arrays.fill(gradient, 0);
    if (Double.isNaN(y)) {
      return 0;
    }
    attacked.loss.addParameterGradient(theta, attacked.of(theta, x, y), y, gradient);
    double length = Norms.l2(gradient, gradient.length);
    if (Double.isFinite(length)) {
      return length;
    }
    Arrays.fill(gradient, 0);
    return 0;
  }
}
