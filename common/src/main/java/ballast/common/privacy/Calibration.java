package ballast.common.privacy;

import ballast.common.settings.BadInputException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleUnaryOperator;
import org.apache.commons.math3.analysis.solvers.AllowedSolution;
import org.apache.commons.math3.analysis.solvers.BracketingNthOrderBrentSolver;

/** The least noise that meets a budget, and the guarantee that this very value has. */
public record Calibration(double multiplier, Guarantee guarantee) {
  private static final double TOLERANCE = 1e-4;
  private static final double LEAST = 1e-4;
  private static final double MOST = 1e15;

  /** Six digits, rounded up, so that the value can be printed and typed in again unchanged. */
  private static final MathContext DIGITS = new MathContext(6, RoundingMode.CEILING);

  private record Question(Accountant accountant, Budget budget, double rate, long steps) {}

  /** The cells of a grid ask the same few questions, each of which can take a second. */
  private static final Map<Question, Calibration> ANSWERS = new ConcurrentHashMap<>();

  private static final int MOST_ANSWERS = 10_000;

  /** For {@code steps} Gaussian steps that each sample rows at a rate. */
  public static Calibration of(Accountant accountant, Budget budget, double rate, long steps) {
    if (ANSWERS.size() > MOST_ANSWERS) {
      ANSWERS.clear();
    }
    return ANSWERS.computeIfAbsent(
        new Question(accountant, budget, rate, steps),
        unused -> search(accountant, budget, rate, steps));
  }

  private static Calibration search(Accountant accountant, Budget budget, double rate, long steps) {
    NavigableMap<Double, Guarantee> tried = new TreeMap<>();
    DoubleUnaryOperator excess =
        logMultiplier -> {
          double multiplier =
              new BigDecimal(StrictMath.exp(logMultiplier)).round(DIGITS).doubleValue();
          Guarantee guarantee =
              tried.computeIfAbsent(
                  multiplier,
                  z ->
                      accountant.price(
                          new PrivacyEvent.Repeated(
                              new PrivacyEvent.SampledGaussian(rate, z, budget.adjacency()), steps),
                          budget.delta(),
                          budget.adjacency()));
          // Nearly linear in the logarithm of the noise, which suits the solver.
          return StrictMath.log(Math.max(guarantee.epsilon() / budget.epsilon(), 1e-3))
              + Double.MIN_NORMAL * (guarantee.epsilon() > budget.epsilon() ? 1 : -1);
        };
    // The central limit is only a starting point; it is not a bound.
    double guess =
        budget.adjacency().sensitivity(1) * rate * Math.sqrt((double) steps) / budget.mu();
    double from =
        StrictMath.log(
            Math.min(MOST, Math.max(guess, Math.min(0.7, guess / Math.max(rate, LEAST) + LEAST))));
    boolean tooLittle = excess.applyAsDouble(from) > 0;
    for (double stride = 0.1; ; stride *= 2) {
      double to = Math.max(StrictMath.log(LEAST), from + (tooLittle ? stride : -stride));
      if (to > StrictMath.log(MOST) + 1) {
        throw BadInputException.about(
            "privacy.epsilon",
            "no amount of noise reaches epsilon "
                + budget.epsilon()
                + " at delta "
                + budget.delta()
                + " by this accountant; raise epsilon or delta");
      }
      if ((excess.applyAsDouble(to) > 0) != tooLittle) {
        new BracketingNthOrderBrentSolver(1e-15, TOLERANCE, 0, 3)
            .solve(
                200,
                excess::applyAsDouble,
                Math.min(from, to),
                Math.max(from, to),
                AllowedSolution.BELOW_SIDE);
        break;
      }
      if (to == from) {
        break; // Rows are sampled so rarely that δ alone covers them.
      }
      from = to;
    }
    // Whatever the search did, only a value that was itself priced within the budget is returned.
    return tried.entrySet().stream()
        .filter(entry -> entry.getValue().epsilon() <= budget.epsilon())
        .findFirst()
        .map(entry -> new Calibration(entry.getKey(), entry.getValue()))
        .orElseThrow();
  }
}
