package ballast.common.audit;

import ballast.common.data.DenseExamples;
import ballast.common.data.Examples;
import ballast.common.measure.Cost;
import ballast.common.optim.Schedule;
import ballast.common.random.Streams;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs an algorithm many times on each of two neighbouring datasets. Pilot runs choose the canary
 * and the score, the first runs of the blocks choose the thresholds, and only the rest are counted.
 */
final class RepeatedAudit implements Audit {
  private static final long serialVersionUID = 1;

  private static final int ROWS_TRIED = 16;

  /** A later candidate must be this much better, so that rounding decides nothing. */
  private static final double CLEARLY = 1.001;

  private final Target target;
  private final AuditDesign.Repeated design;
  private final Claim claim;

  /** The pilot's result, found once in each JVM. */
  private transient @Nullable Discriminant test;

  private transient long testSeed;

  RepeatedAudit(Target target, AuditDesign.Repeated design) {
    this.target = target;
    this.design = design;
    this.claim = target.claim();
  }

  private long allRuns() {
    return design.runs() + RepeatedTally.choosingRuns(design.runs());
  }

  /** It depends on the number of runs alone, so that any release can resume the blocks. */
  private int blockSize() {
    return (int) Math.max(1, Math.min(1000, design.runs() / 100));
  }

  private int pilotRuns() {
    return (int) Math.max(10, Math.min(4000, design.runs() / 40));
  }

  @Override
  public Terms terms() {
    return new Terms(
        claim, design.runs(), (allRuns() + blockSize() - 1) / blockSize(), design.confidence());
  }

  @Override
  public Schedule schedule() {
    return target.schedule();
  }

  @Override
  public long rows() {
    return target.problem().rows();
  }

  @Override
  public Cost cost() {
    double stored = (double) rows() * (8.0 * target.problem().objective().shape().dimension() + 24);
    double pilot =
        16.0 * pilotRuns() * Observer.Sight.of(target, design.view(), pilotRuns()).size();
    return target.cost(2.0 * blockSize(), stored + pilot, 16.0 * blockSize() + 24);
  }

  @Override
  public LongFunction<Scores> blocks(long seed) {
    Discriminant chosen = test(seed);
    return block -> {
      long first = block * blockSize();
      double[] positive = new double[(int) Math.min(blockSize(), allRuns() - first)];
      double[] negative = new double[positive.length];
      for (int i = 0; i < positive.length; i++) {
        Streams run = new Streams(seed, first + i);
        positive[i] = chosen.score(true, run.child(0));
        negative[i] = chosen.score(false, run.child(1));
      }
      return new Scores(chosen.observer.canary, 0, positive, negative);
    };
  }

  private synchronized Discriminant test(long seed) {
    if (test == null || testSeed != seed) {
      test = pilot(seed);
      testSeed = seed;
    }
    return test;
  }

  /** Finds the row where the proof is tightest, and then the length that does the most there. */
  private Discriminant pilot(long seed) {
    Examples otherRows = DenseExamples.copyOf(target.otherRows(seed));
    Observer.Sight sight = Observer.Sight.of(target, design.view(), pilotRuns());
    BiFunction<List<Canary>, Integer, Discriminant> best =
        (candidates, pairs) ->
            candidates.stream()
                .map(
                    canary ->
                        new Discriminant(
                            new Observer(target, otherRows, canary, sight),
                            new Streams(seed, Target.PILOT_STREAM),
                            pairs))
                .reduce(
                    (kept, other) -> other.separation > CLEARLY * kept.separation ? other : kept)
                .orElseThrow();
    List<Double> lengths = lengths();
    List<Canary> places =
        LongStream.range(0, ROWS_TRIED)
            .map(i -> i * (rows() - 1) / (ROWS_TRIED - 1))
            .distinct()
            .mapToObj(row -> new Canary(row, lengths.get(0)))
            .toList();
    long row =
        design.canaryRow() != null
            ? design.canaryRow()
            : best.apply(places, Math.max(pilotRuns() / 8, 3 * sight.size())).observer.canary.row();
    return best.apply(
        lengths.stream().map(length -> new Canary(row, length)).toList(), pilotRuns());
  }

  /** The clipping bound; the longest row that is not weighted down; and one that needs clipping. */
  private List<Double> lengths() {
    if (design.canaryLength() != null) {
      return List.of(design.canaryLength());
    }
    double row =
        Double.isFinite(target.problem().rowNorm()) ? target.problem().rowNorm() : target.clip();
    return Stream.of(target.clip(), row, 10 * Math.max(row, target.clip())).distinct().toList();
  }
}
