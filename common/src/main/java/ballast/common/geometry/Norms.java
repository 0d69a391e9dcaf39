package ballast.common.geometry;

import ballast.common.linalg.Kernels;
import ballast.common.settings.Internal;

/** Norms of the first {@code length} entries of an array. */
@Internal
public final class Norms {
  private Norms() {}

  public static double l1(double[] v, int length) {
    double sum = 0;
    for (int j = 0; j < length; j++) {
      sum += Math.abs(v[j]);
    }
    return sum;
  }

  /** Accurate even where the squares would underflow or overflow. */
  public static double l2(double[] v, int length) {
    double squares = Kernels.ACTIVE.dot(v, v, length);
    return squares > 1e-280 && squares < 1e280 ? Math.sqrt(squares) : rescaledL2(v, length);
  }

  /** (Σ|vⱼ|ᵖ)^(1/p) over the whole array. */
  static double lp(double[] v, double p) {
    double largest = max(v, v.length);
    if (largest == 0 || !Double.isFinite(largest)) {
      return largest;
    }
    double sum = 0;
    for (double entry : v) {
      sum += StrictMath.pow(Math.abs(entry) / largest, p);
    }
    return largest * StrictMath.pow(sum, 1 / p);
  }

  public static double max(double[] v, int length) {
    double largest = 0;
    for (int j = 0; j < length; j++) {
      largest = Math.max(largest, Math.abs(v[j]));
    }
    return largest;
  }

  public static double distance(double[] a, double[] b) {
    double[] difference = a.clone();
    Kernels.ACTIVE.addScaled(-1, b, difference, a.length);
    return l2(difference, a.length);
  }

  private static double rescaledL2(double[] v, int length) {
    double largest = max(v, length);
    if (largest == 0 || !Double.isFinite(largest)) {
      return largest;
    }
    double squares = 0;
    for (int j = 0; j < length; j++) {
      double ratio = v[j] / largest;
      squares += ratio * ratio;
    }
    return largest * Math.sqrt(squares);
  }
}
