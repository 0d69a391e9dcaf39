package ballast.common.measure;

/** A minimiser, and the value there. */
final class Optimum {
  final double[] point;
  final double value;

  Optimum(double[] point, double value) {
    this.point = point;
    this.value = value;
  }
}
