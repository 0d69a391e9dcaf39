package ballast.common.audit;

import java.util.Arrays;
import java.util.Optional;

/** Guesses the sides of the canaries that rank highest and lowest. */
final class OneRunTally implements Tally {
  private final Claim claim;
  private final double alpha;
  private Scores ranks = new Scores(new Canary(Canary.MANY, 0), 0, new double[0], new double[0]);

  OneRunTally(Claim claim, double alpha) {
    this.claim = claim;
    this.alpha = alpha;
  }

  @Override
  public void add(Scores block) {
    ranks = block;
  }

  private int canaries() {
    return ranks.positive.length + ranks.negative.length;
  }

  @Override
  public Finding finding() {
    SortedScores sorted = new SortedScores(ranks.positive, ranks.negative);
    Guesses guesses = Guesses.atEachEnd(ranks.depth, sorted);
    double least = Power.least(this::wouldFlag);
    return new Finding(
        claim,
        ranks.canary(),
        alpha,
        new Counts(
            guesses.correct(),
            guesses.guesses(),
            guesses.guesses() - guesses.correct(),
            guesses.guesses()),
        guesses.epsilonLowerBound(claim.delta(), alpha),
        Optional.empty(),
        Power.of(least, claim.delta(), sorted.above(canaries() / 2.0).separation() / least),
        Arrays.stream(sorted.curveThresholds())
            .mapToObj(level -> Finding.CurvePoint.of(sorted.above(level), claim))
            .distinct()
            .toList());
  }

  private boolean wouldFlag(double mu) {
    return Guesses.depths(canaries())
        .anyMatch(
            depth ->
                Guesses.unlucky(canaries(), depth, mu).chance(claim.epsilon(), claim.delta())
                    < alpha);
  }
}
