package ballast.common.loss;

import ballast.common.linalg.Exponential;
import ballast.common.linalg.Kernels;
import ballast.common.model.Model;
import ballast.common.model.SoftmaxModel;
import ballast.common.settings.Internal;
import java.util.Arrays;
import java.util.List;

/** The cross-entropy of a {@link SoftmaxModel} at the labels 0, 1, …, times each class's weight. */
@Internal
public record SoftmaxLoss(List<Double> classWeights) implements Loss {
  public SoftmaxLoss {
    classWeights = List.copyOf(classWeights);
  }

  /** Its labels are not signs. */
  @Override
  public boolean classifies() {
    return false;
  }

  /** Replaces scores by probabilities, and returns the logarithm of the sum that divided them. */
  public static double normalise(double[] scores) {
    double largest = Double.NEGATIVE_INFINITY;
    for (double score : scores) {
      largest = Math.max(largest, score);
    }
    double sum = 0;
    for (int c = 0; c < scores.length; c++) {
      scores[c] = Exponential.of(scores[c] - largest);
      sum += scores[c];
    }
    for (int c = 0; c < scores.length; c++) {
      scores[c] /= sum;
    }
    return largest + StrictMath.log(sum);
  }

  @Override
  public ExampleLoss of(Model family, int dimension) {
    SoftmaxModel model = (SoftmaxModel) family;
    double[] slopes = new double[model.classes()];
    return new ExampleLoss() {
      @Override
      public double value(double[] theta, double[] x, double y) {
        Arrays.setAll(slopes, c -> model.score(theta, x, c));
        double own = slopes[(int) y];
        return classWeights.get((int) y) * (normalise(slopes) - own);
      }

      private void findSlopes(double[] theta, double[] x, double y) {
        value(theta, x, y);
        slopes[(int) y] -= 1;
        double weight = classWeights.get((int) y);
        Arrays.setAll(slopes, c -> weight * slopes[c]);
      }

      @Override
      public void addParameterGradient(double[] theta, double[] x, double y, double[] out) {
        findSlopes(theta, x, y);
        for (int c = 0; c < slopes.length; c++) {
          Kernels.ACTIVE.addScaled(slopes[c], x, 0, out, c * dimension, dimension);
        }
        Kernels.ACTIVE.addScaled(
            1, slopes, 0, out, slopes.length * dimension, model.intercept() ? slopes.length : 0);
      }

      @Override
      public void addInputGradient(double[] theta, double[] x, double y, double[] out) {
        findSlopes(theta, x, y);
        for (int c = 0; c < slopes.length; c++) {
          Kernels.ACTIVE.addScaled(slopes[c], theta, c * dimension, out, 0, dimension);
        }
      }
    };
  }
}
