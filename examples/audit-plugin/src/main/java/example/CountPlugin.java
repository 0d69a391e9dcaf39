package example;

import ballast.common.audit.Release;
import ballast.common.data.Examples;
import ballast.common.privacy.Budget;
import ballast.common.privacy.Mechanism;
import ballast.common.random.NoiseSource;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import ballast.common.settings.Plugin;
import java.util.List;

/** Registers a mechanism of your own, so that a study can name it as its algorithm. */
public final class CountPlugin implements Plugin {
  private static final Key<Double> NOISE_SHARE = Key.positive("noise-share").orElse(1.0);

  @Override
  public List<Kind<?>> kinds() {
    return List.of(
        Release.kind(
            "noisy-count",
            List.of(NOISE_SHARE),
            settings -> new NoisyCount(settings.get(NOISE_SHARE))));
  }

  /** How many rows have a positive first feature. With a share below 1 it breaks its promise. */
  record NoisyCount(double noiseShare) implements Release {
    @Override
    public double[] of(Examples rows, Budget budget, NoiseSource noise) {
      double[] count = {0};
      Examples.Cursor cursor = rows.cursor();
      for (long row = 0; row < rows.size(); row++) {
        count[0] += cursor.moveTo(row)[0] > 0 ? 1 : 0;
      }
      new Mechanism.Laplace(1, noiseShare / budget.epsilon()).addTo(count, noise);
      return count;
    }
  }
}
