package ballast.common.optim;

import ballast.common.loss.KinkedLoss;
import ballast.common.objective.Clipping;
import ballast.common.objective.Constants;
import ballast.common.privacy.Accountant;
import ballast.common.privacy.Budget;
import ballast.common.privacy.Guarantee;
import ballast.common.privacy.PrivacyEvent;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import ballast.common.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What every private algorithm starts from: the budget, the public scales and the user's overrides.
 *
 * @param mu the Gaussian level that the budget allows
 */
record PrivateSetup(String name, Settings settings, Scales scales, Budget budget, double mu) {
  static final Key<Double> STRONG_CONVEXITY = Key.positive("strong-convexity").optional();

  static final Key<String> SMOOTHING =
      Key.choice("smoothing", List.of("none", "moreau")).orElse("none");

  /** What an algorithm with hidden iterates does about a {@link KinkedLoss}. */
  enum Kinks {
    REFUSED,
    /** Its steps follow the Moreau envelope, if the user asks for that. */
    SMOOTHED,
    /** It minimises the loss as it is. */
    SOLVED
  }

  /** Only so that asking for an average can be refused with its reason. */
  private static final Key<String> LAST_OUTPUT =
      Key.choice("output", Output.values()).orElse("last");

  /** Within these limits, no product or square in a schedule can overflow or lose its digits. */
  private static final double SMALLEST = 1e-30;

  private static final double LARGEST = 1e30;

  PrivateSetup {
    Map<String, Double> sizes =
        new TreeMap<>(
            Map.of(
                "algorithm.clip",
                scales.lipschitz(),
                "algorithm.radius",
                scales.radius(),
                "algorithm.row-norm",
                scales.rowNorm(),
                "privacy.epsilon",
                budget.epsilon()));
    settings
        .values()
        .forEach(
            (key, value) -> {
              if (value instanceof Double number) {
                sizes.put("algorithm." + key, number);
              }
            });
    sizes.put("the objective's smoothness", scales.constants().smoothness());
    sizes.put("the objective's strong convexity", scales.constants().strongConvexity());
    sizes.forEach(
        (key, size) -> {
          if (size != 0
              && size != Double.POSITIVE_INFINITY
              && !(size >= SMALLEST && size <= LARGEST)) {
            throw BadInputException.about(
                key,
                key
                    + " is "
                    + size
                    + ", but a guarantee is computed reliably only for values from 1e-30 to 1e30;"
                    + " rescale the problem");
          }
        });
  }

  /** The kind of an algorithm whose privacy needs nothing but clipping. */
  static Kind<Algorithm> kind(
      String name, List<Key<?>> ownKeys, Function<PrivateSetup, Schedule> planner) {
    return kind(
        name,
        Stream.concat(ownKeys.stream(), Stream.of(Scales.RADIUS)).toList(),
        Scales::of,
        planner);
  }

  /** The same in a geometry of its own. */
  static Kind<Algorithm> kind(
      String name,
      List<Key<?>> ownKeys,
      BiFunction<Problem, Settings, Scales> scales,
      Function<PrivateSetup, Schedule> planner) {
    List<Key<?>> keys = new ArrayList<>(ownKeys);
    keys.addAll(List.of(Scales.CLIP, Scales.ROW_NORM));
    return new Kind<>(
        Algorithm.class,
        name,
        keys,
        settings ->
            problem -> {
              Budget budget = problem.budget();
              if (budget == null) {
                throw BadInputException.about(
                    "algorithm.kind",
                    name
                        + " is private, but the study sets no budget; add privacy: {epsilon: 1,"
                        + " delta: 1e-6}");
              }
              return planner.apply(
                  new PrivateSetup(
                      name, settings, scales.apply(problem, settings), budget, budget.mu()));
            });
  }

  /** The kind of an algorithm whose proof needs a convex objective and hidden iterates. */
  static Kind<Algorithm> hiddenStateKind(
      String name, List<Key<?>> ownKeys, Kinks kinks, Function<PrivateSetup, Schedule> planner) {
    List<Key<?>> keys = new ArrayList<>(ownKeys);
    keys.addAll(kinks == Kinks.SMOOTHED ? List.of(SMOOTHING, LAST_OUTPUT) : List.of(LAST_OUTPUT));
    return kind(
        name,
        keys,
        setup -> {
          setup.requireConvex(kinks);
          if (setup.settings.get(LAST_OUTPUT, Output.class) != Output.LAST) {
            throw setup.refusal(
                "algorithm.output", "covers the final output only, not an average of iterates");
          }
          return planner.apply(setup);
        });
  }

  private void requireConvex(Kinks kinks) {
    boolean takesKinks = kinks == Kinks.SOLVED || (kinks == Kinks.SMOOTHED && smooths());
    Optional<Constants.Obstacle> obstacle = scales.constants().obstacle(takesKinks);
    if (obstacle.isPresent()) {
      boolean smoothingHelps =
          kinks == Kinks.SMOOTHED && scales.constants().obstacle(true).isEmpty();
      throw refusal(
          obstacle.get().key(),
          "needs a convex, smooth objective, and "
              + obstacle.get().reason()
              + (smoothingHelps ? " unless you set algorithm.smoothing to moreau" : ""));
    }
  }

  boolean isKinked() {
    return problem().objective().loss() instanceof KinkedLoss;
  }

  private boolean smooths() {
    return isKinked() && settings.get(SMOOTHING).equals("moreau");
  }

  BadInputException refusal(String key, String reason) {
    return BadInputException.about(
        key,
        "the privacy proof of "
            + name
            + " "
            + reason
            + "; change that, or use algorithm.kind dp-sgd or noisy-gd, whose proofs need only"
            + " clipping");
  }

  BadInputException tooFewRows(double needed) {
    return BadInputException.about(
        "data.n",
        String.format(
            Locale.ROOT,
            "%s needs at least %,.0f rows for this schedule and budget, but data.n is %,d; raise"
                + " data.n or privacy.epsilon, or use algorithm.kind noisy-gd",
            name,
            needed,
            problem().rows()));
  }

  Problem problem() {
    return scales.problem();
  }

  /** How far one row can move a sum of clipped gradients. */
  double sensitivity() {
    return budget.adjacency().sensitivity(scales.lipschitz());
  }

  /** Enforces the gradient bound and the smoothness that a hidden-state proof uses. */
  Clipping smoothClipping() {
    return new Clipping.Length(scales.lipschitz(), scales.rowNorm());
  }

  /** The same for steps of at most this size, which also fixes how sharp an envelope can be. */
  Clipping smoothClipping(double stepSize) {
    return smooths()
        ? new Clipping.Envelope(
            scales.lipschitz(), 2 / stepSize * (1 - 1e-14) - problem().objective().penalty().l2())
        : smoothClipping();
  }

  /**
   * An envelope adapts to the step, and is left at least as much smoothness as the penalty takes.
   */
  private double smoothness() {
    return smooths() ? 2 * problem().objective().penalty().l2() : scales.constants().smoothness();
  }

  /** The longest step that cannot move two points apart, rounded down. */
  double longestStep() {
    return 2 / smoothness() * (1 - 1e-15);
  }

  /**
   * The user's step size if there is one, else the default, of which steps take at most {@code
   * 1/divisor}.
   */
  double contractiveStep(double byDefault, double divisor) {
    Optional<Double> given = settings.find(Scales.STEP_SIZE);
    double limit = divisor * 2 / smoothness();
    if (given.isPresent() && given.get() > limit) {
      throw refusal(
          "algorithm.step-size",
          "needs steps of at most 2/smoothness, so algorithm.step-size can be at most " + limit);
    }
    return Math.min(given.orElse(byDefault), divisor * longestStep());
  }

  /** A certificate that needs a step near the rounding error would succeed on some data only. */
  void requireCertifiable(double distance, double strength) {
    if (distance * strength < 1e-13 * scales.radius() * scales.constants().smoothness()) {
      throw uncertifiable();
    }
  }

  BadInputException uncertifiable() {
    return BadInputException.about(
        "algorithm.accuracy",
        name
            + " cannot certify so small a distance in double precision; raise algorithm.accuracy or"
            + " set algorithm.solver-steps where the kind and the loss allow them, or use"
            + " algorithm.kind noisy-gd");
  }

  double strongConvexity() {
    double modulus = settings.find(STRONG_CONVEXITY).orElse(scales.constants().strongConvexity());
    if (modulus == 0) {
      throw BadInputException.about(
          "algorithm.kind",
          "this schedule is for a strongly convex risk; set algorithm.strong-convexity to its"
              + " modulus, or add penalty: {l2: ...}");
    }
    return modulus;
  }

  /** 1/√n + √d/(μn): the optimal excess risk from n rows, over R·L. */
  double relativeRate(double rows) {
    return 1 / Math.sqrt(rows) + Math.sqrt(scales.d()) / (mu * rows);
  }

  /** 1/n + d/(μn)². */
  double squaredRate() {
    return 1 / scales.n() + scales.d() / (mu * scales.n() * mu * scales.n());
  }

  Theory optimalTheory() {
    return Theory.ofRate(scales.radius() * scales.lipschitz() * relativeRate(scales.n()));
  }

  Theory stronglyConvexTheory() {
    return Theory.ofRate(
        scales.lipschitz() * scales.lipschitz() / strongConvexity() * squaredRate());
  }

  Guarantee price(PrivacyEvent event) {
    Guarantee guarantee = Accountant.PLD.price(event, budget.delta(), budget.adjacency());
    if (!(guarantee.epsilon() <= budget.epsilon())) {
      throw BadInputException.about(
          "privacy.epsilon",
          "this "
              + name
              + " schedule spends epsilon "
              + guarantee.epsilon()
              + ", more than privacy.epsilon; raise the noise or the budget");
    }
    return guarantee;
  }
}
