package ballast.common.optim;

import ballast.common.geometry.L1Ball;
import ballast.common.objective.Run;
import ballast.common.privacy.Mechanism;
import ballast.common.random.NoiseSource;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Key;
import ballast.common.settings.Settings;
import java.util.List;

/** Frank-Wolfe steps on the L1 ball: step k = 0, 1, … moves 2/(k + 2) of the way to a vertex. */
final class VertexWalk {
  static final Key<Double> SMOOTHNESS = Key.positive("smoothness").optional();

  final Run run;
  private final Problem problem;
  private final Lockstep lockstep;
  private final double[] direction;
  private final double[] scores;
  private long steps;

  VertexWalk(Problem problem, Training training) {
    this.problem = problem;
    lockstep =
        new Lockstep(
            problem.objective().start(training.streams()),
            List.of(),
            Output.LAST,
            0,
            training.checkpoints());
    run = lockstep.base();
    direction = new double[run.theta.length];
    scores = new double[2 * direction.length];
  }

  /** The scales of the L1 ball, in which rows and gradients are measured by their largest entry. */
  static Scales scales(Problem problem, Settings settings) {
    if (!(problem.constraint() instanceof L1Ball)) {
      throw BadInputException.about(
          "algorithm.kind",
          "Frank-Wolfe steps towards the vertices of the L1 ball; set constraint: {kind: l1-ball,"
              + " radius: ...}");
    }
    return Scales.inDualNorm(problem, settings, Double.POSITIVE_INFINITY);
  }

  /** β. A loss with no curvature, or no bound on it, is scheduled as if it were L/R. */
  static double smoothness(Scales scales, Settings settings) {
    double known = scales.constants().smoothness();
    return settings
        .find(SMOOTHNESS)
        .orElse(known > 0 && Double.isFinite(known) ? known : scales.lipschitz() / scales.radius());
  }

  /** ln(2d), the price of choosing among the vertices. */
  static double logVertices(Scales scales) {
    return StrictMath.log(2 * scales.d());
  }

  /** The statistical rate, R·L·√(ln(2d)/n), if the objective is smooth enough to reach it. */
  static Theory theory(Scales scales, double privacyTerm) {
    return scales.constants().obstacle().isPresent()
        ? Theory.NONE
        : Theory.ofRate(
            scales.radius() * scales.lipschitz() * Math.sqrt(logVertices(scales) / scales.n())
                + privacyTerm);
  }

  static Demands demands(Problem problem, double storedVectors, double computedShare) {
    double width = problem.objective().parameterCount();
    return new Demands(
        12 * width,
        8 * width * storedVectors,
        computedShare,
        problem.objective().keepsRowsSparse());
  }

  /** Steps towards the best vertex for a gradient estimate, which leaves out the penalty. */
  void step(double[] estimate) {
    score(estimate);
    int best = 0;
    for (int vertex = 1; vertex < scores.length; vertex++) {
      best = scores[vertex] > scores[best] ? vertex : best;
    }
    moveTowards(best);
  }

  /** Steps towards a vertex that the mechanism chooses. Nothing else of the estimate is kept. */
  void step(double[] estimate, Mechanism.Exponential mechanism, NoiseSource noise) {
    score(estimate);
    moveTowards(mechanism.choose(scores, noise));
  }

  private void score(double[] estimate) {
    System.arraycopy(estimate, 0, direction, 0, direction.length);
    problem.objective().addPenaltyGradient(run.theta, 1, direction);
    double radius = problem.constraint().radius();
    for (int j = 0; j < direction.length; j++) {
      scores[2 * j] = -radius * direction[j];
      scores[2 * j + 1] = radius * direction[j];
    }
  }

  private void moveTowards(int vertex) {
    double share = 2.0 / (double) (steps + 2);
    for (int j = 0; j < run.theta.length; j++) {
      run.theta[j] *= 1 - share;
    }
    run.theta[vertex / 2] += (vertex % 2 == 0 ? share : -share) * problem.constraint().radius();
    lockstep.finishStep(++steps);
  }

  Fit fit() {
    return lockstep.fits().get(0);
  }
}
