package ballast.common.objective;

import ballast.common.data.Replacement;
import ballast.common.linalg.Kernels;

/** One of the coupled runs of a replica: its parameters, and the row in which its data differs. */
public final class Run {
  private static final long NO_ROW = -1;

  public final double[] theta;

  /** Where {@link Gradients#sum} leaves its result. */
  public final double[] gradient;

  final Replacement replacement;
  long evaluations;

  /** Empty until a step with momentum is taken. */
  private double[] velocity = new double[0];

  /** The run on the dataset as it is. */
  public Run(double[] start) {
    this(start, new Replacement(NO_ROW, new double[0], 0));
  }

  /** A run on a neighbouring dataset. */
  public Run(double[] start, Replacement replacement) {
    this.theta = start.clone();
    this.gradient = new double[start.length];
    this.replacement = replacement;
  }

  public long replacedRow() {
    return replacement.row();
  }

  /** How many example gradients have been computed for this run. */
  public long evaluations() {
    return evaluations;
  }

  /** Counts example gradients that {@link Gradients#sum} did not. */
  public void count(long gradients) {
    evaluations += gradients;
  }

  public void moveTo(double[] point) {
    System.arraycopy(point, 0, theta, 0, theta.length);
  }

  /** Continues from where another run stands. */
  public void takeOver(Run other) {
    moveTo(other.theta);
    evaluations = other.evaluations;
    velocity = other.velocity.clone();
  }

  /** Adds the gradient to a share of the earlier velocity, and returns the new one. */
  double[] accelerate(double momentum) {
    if (velocity.length == 0) {
      velocity = new double[gradient.length];
    }
    Kernels.ACTIVE.blend(momentum, velocity, 1, gradient, gradient.length);
    return velocity;
  }
}
