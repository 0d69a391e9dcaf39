package ballast.jobs.vision;

import ballast.common.settings.Internal;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import java.io.Serializable;
import java.util.List;

/**
 * What a deep network minimises: the cross-entropy at the attacked image, or for TRADES that at the
 * clean one plus a weight times the divergence between the two predictions.
 */
@Internal
public record DeepLoss(double tradesWeight) implements Serializable {
  private static final Key<Double> WEIGHT = Key.positive("weight").orElse(6.0);

  public static final Kind<DeepLoss> CROSS_ENTROPY =
      new Kind<>(DeepLoss.class, "cross-entropy", List.of(), settings -> new DeepLoss(0));
  public static final Kind<DeepLoss> TRADES =
      new Kind<>(
          DeepLoss.class,
          "trades",
          List.of(WEIGHT),
          settings -> new DeepLoss(settings.get(WEIGHT)));

  public boolean isTrades() {
    return tradesWeight > 0;
  }
}
