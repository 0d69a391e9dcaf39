package ballast.common.audit;

import java.util.stream.IntStream;
import org.apache.commons.math3.analysis.solvers.BrentSolver;
import org.apache.commons.math3.distribution.BinomialDistribution;
import org.apache.commons.math3.special.Beta;

/**
 * The outcome of a one-run audit, judged by Corollary 5.4 of Steinke, Nasr and Jagielski (2023).
 */
record Guesses(int canaries, int guesses, int correct) {
  /** The numbers of guesses at each end that are worth trying. */
  static IntStream depths(int canaries) {
    return IntStream.iterate(canaries / 2, depth -> depth >= 4, depth -> depth * 3 / 4);
  }

  /** Guesses that the highest of the ranks 0, 1, … are positive, and the lowest negative. */
  static Guesses atEachEnd(int depth, SortedScores ranks) {
    Counts aboveLowest = ranks.above(depth - 0.5);
    long correct =
        ranks.above(ranks.size() - depth - 0.5).truePositives()
            + aboveLowest.negatives()
            - aboveLowest.falsePositives();
    return new Guesses(ranks.size(), 2 * depth, (int) correct);
  }

  /** An unlucky outcome, if the two sides' scores are normal and so many deviations apart. */
  static Guesses unlucky(int canaries, int depth, double mu) {
    double share = 2.0 * depth / canaries;
    double threshold =
        new BrentSolver(1e-9)
            .solve(
                1000, level -> Rates.normal(mu - level) + Rates.normal(-level) - share, -1, mu + 9);
    double accuracy = Math.min(1, Rates.normal(mu - threshold) / share);
    return new Guesses(canaries, 2 * depth, (int) Power.fewHits(accuracy, 2L * depth));
  }

  /** The largest ε that makes so many right guesses less likely than alpha, rounded down. */
  double epsilonLowerBound(double delta, double alpha) {
    double refuted = 0;
    double possible = 32;
    for (int i = 0; i < 30; i++) {
      double middle = (refuted + possible) / 2;
      if (chance(middle, delta) < alpha) {
        refuted = middle;
      } else {
        possible = middle;
      }
    }
    return refuted;
  }

  /**
   * A p-value under (ε, δ). The corollary adds two terms for a fixed number of guesses. Ours
   * depends on the output, and the second term holds only on average over outputs, so each gets
   * half of the level.
   */
  double chance(double epsilon, double delta) {
    return correct <= accuracy(epsilon) * guesses
        ? 1
        : Math.min(1, 2 * Math.max(byResponse(epsilon), byDelta(epsilon, delta)));
  }

  private static double accuracy(double epsilon) {
    return 1 / (1 + StrictMath.exp(-epsilon));
  }

  /** The chance of so many right guesses against randomised response. */
  double byResponse(double epsilon) {
    return Beta.regularizedBeta(accuracy(epsilon), correct, guesses - correct + 1.0);
  }

  /** 2·canaries·δ times the largest mean probability of the counts just below. */
  double byDelta(double epsilon, double delta) {
    BinomialDistribution response = new BinomialDistribution(null, guesses, accuracy(epsilon));
    double below = 0;
    double largestMean = 0;
    for (int i = 1; i <= correct && largestMean * i < 1; i++) {
      below += response.probability(correct - i);
      largestMean = Math.max(largestMean, below / i);
    }
    return 2 * canaries * delta * largestMean;
  }
}
