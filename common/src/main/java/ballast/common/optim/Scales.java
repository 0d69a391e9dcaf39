package ballast.common.optim;

import ballast.common.model.LinearModel;
import ballast.common.objective.Constants;
import ballast.common.objective.Injection;
import ballast.common.objective.Objective;
import ballast.common.objective.Penalty;
import ballast.common.settings.Key;
import ballast.common.settings.Settings;

/**
 * The public sizes from which default schedules follow. None is read from the rows.
 *
 * @param radius R, how far the optimum may be from 0
 * @param rowNorm X, the length of a row, intercept included
 * @param lipschitz L, the length of an example's gradient
 */
record Scales(
    Problem problem, double radius, double rowNorm, double lipschitz, Constants constants) {
  static final Key<Double> RADIUS = Key.positive("radius").optional();
  static final Key<Double> ROW_NORM = Key.positive("row-norm").optional();
  static final Key<Double> CLIP = Key.positive("clip").optional();
  static final Key<Double> STEP_SIZE = Key.positive("step-size").optional();
  static final Key<Double> MOMENTUM =
      Key.number("momentum", "a number from 0 to below 1", value -> value >= 0 && value < 1)
          .orElse(0.0);
  static final Key<Long> STEPS = Key.whole("steps", 1, 1_000_000_000_000L).optional();

  /** Standardised features seldom pass this. */
  private static final double USUAL_ENTRY = 3;

  private static final double MOST_STEPS = 1e12;

  static Scales of(Problem problem, Settings settings) {
    return inDualNorm(problem, settings, 2);
  }

  /** With rows and gradients measured in the norm of an exponent of at least 2. */
  static Scales inDualNorm(Problem problem, Settings settings, double exponent) {
    double setRadius = problem.constraint().radius();
    double radius = settings.find(RADIUS).orElse(Double.isFinite(setRadius) ? setRadius : 1);
    double known = knownRowNorm(problem);
    // Standardised rows have about this length.
    double length =
        Double.isFinite(known)
            ? known
            : Math.sqrt(problem.objective().shape().dimension() + interceptOf(problem));
    double entry =
        Double.isFinite(problem.largestEntry())
            ? Math.max(problem.largestEntry(), interceptOf(problem))
            : Math.min(length, USUAL_ENTRY);
    // Hölder's inequality, between the Euclidean length and the largest entry.
    double rowNorm =
        settings
            .find(ROW_NORM)
            .orElse(StrictMath.pow(length, 2 / exponent) * StrictMath.pow(entry, 1 - 2 / exponent));
    Constants constants = Constants.inDualNorm(problem.objective(), rowNorm, radius, exponent);
    double gradient = constants.gradient();
    // Where nothing bounds it, take the squared loss's gradient at a residual of 1.
    return new Scales(
        problem,
        radius,
        rowNorm,
        settings.find(CLIP).orElse(Double.isFinite(gradient) ? gradient : 2 * rowNorm),
        constants);
  }

  /** The user's number of steps, or else a default rounded up. */
  static long steps(Settings settings, double byDefault) {
    return settings
        .find(STEPS)
        .orElse((long) Math.max(1, Math.min(MOST_STEPS, Math.ceil(byDefault))));
  }

  private static double knownRowNorm(Problem problem) {
    return StrictMath.hypot(problem.rowNorm(), interceptOf(problem));
  }

  private static int interceptOf(Problem problem) {
    return problem.objective().model() instanceof LinearModel linear && linear.intercept() ? 1 : 0;
  }

  double n() {
    return (double) problem.rows();
  }

  double d() {
    return problem.objective().parameterCount();
  }

  /**
   * The theory of one pass of projected steps with an averaged output, whose gradients have a root
   * mean square of at most {@code gradientRms}. The bound needs unclipped gradients of the risk
   * itself.
   */
  Theory onePass(long steps, double stepSize, double gradientRms) {
    Objective objective = problem.objective();
    double setRadius = problem.constraint().radius();
    Constants truth = Constants.of(objective, knownRowNorm(problem), setRadius);
    boolean holds =
        Double.isFinite(setRadius)
            && truth.loss().convex()
            && truth.gradient() <= lipschitz
            && objective.attack().threat().radius() == 0
            && objective.injection().equals(Injection.NONE)
            && objective.penalty().equals(Penalty.NONE);
    double count = (double) steps;
    double bound =
        (setRadius * setRadius / stepSize + stepSize * gradientRms * gradientRms * (count + 1))
            / (2 * count);
    return new Theory(radius * gradientRms / Math.sqrt(count), holds ? bound : Double.NaN);
  }
}
