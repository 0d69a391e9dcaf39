package ballast.jobs.fit;

import ballast.jobs.input.Entries;
import ballast.jobs.input.RemarkTally;
import java.util.List;

/** Scores a table's rows one by one. */
abstract class Scorer extends RemarkTally {
  final FittedModel model;
  private final double[] intercepts;
  private final double[] scores;
  private final Entries adder;

  Scorer(FittedModel model) {
    this.model = model;
    intercepts = model.intercepts();
    scores = model.intercepts();
    adder = model.adder(scores);
  }

  /** The scores are valid during the call only. */
  abstract void scored(double[] rowScores, double label, List<String> kept);

  @Override
  public final void add(int index, double value) {
    adder.add(index, value);
  }

  @Override
  public final void endRow(double label, List<String> kept) {
    super.endRow(label, kept);
    scored(scores, label, kept);
    System.arraycopy(intercepts, 0, scores, 0, scores.length);
  }
}
