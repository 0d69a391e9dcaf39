package ballast.common.audit;

import ballast.common.data.Examples;
import ballast.common.optim.Algorithm;
import ballast.common.privacy.Budget;
import ballast.common.random.NoiseSource;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import ballast.common.settings.Settings;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;

/**
 * A mechanism that turns rows into a few numbers, for the audit job to test. Its claim is the
 * study's privacy section.
 */
@FunctionalInterface
public interface Release extends Serializable {
  /**
   * Draw all randomness from {@code noise}, so that audits repeat and find their test cheaply.
   * Under add-remove, the row that is not there has features of 0 and the label NaN.
   */
  double[] of(Examples rows, Budget budget, NoiseSource noise);

  /** A mechanism as an {@code algorithm.kind} that a plug-in can register. */
  static Kind<Algorithm> kind(String name, List<Key<?>> keys, Function<Settings, Release> factory) {
    return new Kind<>(
        Algorithm.class,
        name,
        keys,
        settings -> problem -> ReleaseSchedule.of(name, factory.apply(settings), problem));
  }
}
