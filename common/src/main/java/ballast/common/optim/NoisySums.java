package ballast.common.optim;

import ballast.common.objective.Clipping;
import ballast.common.random.NoiseSource;
import ballast.common.settings.Internal;
import ballast.common.settings.Key;
import java.io.Serializable;

/**
 * Gaussian noise on sums of clipped gradients. On a grid, sum and noise are rounded to multiples of
 * one power of two, so that the low bits of the result say nothing about the sum.
 *
 * @param clip the bound that the accountant was told of
 * @param spacing 0 for no grid
 */
@Internal
public record NoisySums(double clip, double spacing, double width) implements Serializable {
  static final Key<Boolean> GRID = Key.flag("noise-grid").orElse(false);

  static NoisySums of(PrivateSetup setup, double clip) {
    double width = setup.scales().d();
    return new NoisySums(
        clip,
        setup.settings().get(GRID)
            ? Math.scalb(1.0, Math.getExponent(clip / Math.sqrt(width)) - 20)
            : 0,
        width);
  }

  /**
   * Rounding can add a spacing to each coordinate of a row's effect, so rows are cut that much
   * shorter.
   */
  Clipping clipping() {
    return new Clipping.Length(
        spacing == 0 ? clip : (clip - spacing * Math.sqrt(width)) * (1 - 1e-15));
  }

  /** Rounding a noisy sum that was on the grid is the same as rounding its noise. */
  void addTo(double[] sum, double multiplier, NoiseSource noise) {
    round(sum);
    noise.addGaussian(sum, Math.nextUp(multiplier * clip));
    round(sum);
  }

  private void round(double[] values) {
    for (int j = 0; j < values.length && spacing > 0; j++) {
      values[j] = Math.rint(values[j] / spacing) * spacing + 0.0;
    }
  }
}
