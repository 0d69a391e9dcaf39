package ballast.common.model;

import ballast.common.linalg.Kernels;
import ballast.common.random.RandomStream;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import ballast.common.settings.Require;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Σⱼ aⱼ·act(θⱼᵀx)/√h, with fixed signs aⱼ = +1, −1, … and no biases. θ holds every unit's weight on
 * the first feature, then on the second, so that loops run along the units.
 *
 * @param initDecay γ: weights start as N(0, 1/(d·h^(1+γ))), which vanishes with the width unless γ
 *     = −1
 */
@Internal
public record TwoLayerNetwork(int width, Activation activation, double initDecay) implements Model {
  private static final Key<Long> WIDTH = Key.whole("width", 1, 1_000_000).orElse(64L);
  private static final Key<String> ACTIVATION =
      Key.choice("activation", Activation.values()).orElse("tanh");
  private static final Key<String> INIT =
      Key.choice("init", List.of("vanishing", "ordinary")).orElse("vanishing");
  private static final Key<Double> INIT_DECAY =
      Key.number("init-decay", "a number from -1 to 10", value -> value >= -1 && value <= 10)
          .orElse(1.0);

  public static final Kind<Model> KIND =
      new Kind<>(
          Model.class,
          "two-layer",
          List.of(WIDTH, ACTIVATION, INIT, INIT_DECAY),
          settings ->
              new TwoLayerNetwork(
                  settings.getInt(WIDTH),
                  settings.get(ACTIVATION, Activation.class),
                  settings.get(INIT).equals("ordinary") ? -1 : settings.get(INIT_DECAY)));

  public TwoLayerNetwork {
    Require.positive("width", width);
  }

  @Override
  public int parameterCount(int dimension) {
    if ((long) width * dimension > 1 << 30) {
      throw BadInputException.about(
          "model.width",
          "the network would have over a billion weights; lower model.width or data.d");
    }
    return width * dimension;
  }

  @Override
  public void initialise(double[] theta, RandomStream random) {
    random.fillGaussian(
        theta, theta.length, 1 / Math.sqrt(theta.length * StrictMath.pow(width, initDecay)));
  }

  @Override
  public Predictor predictor(int dimension) {
    double[] signs =
        IntStream.range(0, width)
            .mapToDouble(j -> (j % 2 == 0 ? 1 : -1) / Math.sqrt(width))
            .toArray();
    double[] responses = new double[width];
    double[] sensitivities = new double[width];
    return new Predictor() {
      @Override
      public double predict(double[] theta, double[] x) {
        Arrays.fill(responses, 0);
        for (int k = 0; k < dimension; k++) {
          Kernels.ACTIVE.addScaled(x[k], theta, k * width, responses, 0, width);
        }
        activation.apply(responses, sensitivities);
        for (int j = 0; j < width; j++) {
          sensitivities[j] *= signs[j];
        }
        return Kernels.ACTIVE.dot(responses, signs, width);
      }

      @Override
      public void addParameterGradient(double[] theta, double[] x, double scale, double[] out) {
        for (int k = 0; k < dimension; k++) {
          Kernels.ACTIVE.addScaled(scale * x[k], sensitivities, 0, out, k * width, width);
        }
      }

      @Override
      public void addInputGradient(double[] theta, double[] x, double scale, double[] out) {
        for (int k = 0; k < dimension; k++) {
          out[k] += scale * Kernels.ACTIVE.dot(theta, k * width, sensitivities, width);
        }
      }
    };
  }
}
