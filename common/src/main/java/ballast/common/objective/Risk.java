package ballast.common.objective;

import ballast.common.data.Examples;
import ballast.common.data.SparseCursor;
import ballast.common.loss.HardLoss;
import ballast.common.loss.MarginLoss;
import ballast.common.model.LinearModel;
import ballast.common.random.Streams;
import ballast.common.settings.Internal;
import java.util.Optional;

/** An objective's attacked loss at one θ, without injected noise or the penalty. */
@Internal
public final class Risk {
  private interface AttackedLoss {
    double at(double[] x, double y);
  }

  private final Objective objective;
  private final double[] theta;
  private final AttackedLoss loss;
  private final boolean readsSparseRows;

  public Risk(Objective objective, double[] theta, Streams streams) {
    this(objective, theta, streams, false);
  }

  /**
   * Reading rows by their non-zero entries adds them in another order, so it is the caller's
   * choice.
   */
  public Risk(Objective objective, double[] theta, Streams streams, boolean readsSparseRows) {
    this.objective = objective;
    this.theta = theta;
    this.readsSparseRows = readsSparseRows && objective.hasMarginPath();
    if (objective.hasMarginPath()) {
      LinearModel model = (LinearModel) objective.model();
      MarginLoss marginLoss = (MarginLoss) objective.loss();
      double shift = objective.attack().threat().shift(theta, objective.shape().numeric());
      loss = (x, y) -> marginLoss.attackedValue(model.margin(theta, x), y, shift);
    } else if (objective.loss() instanceof HardLoss) {
      AttackedExample attacked = new AttackedExample(objective, streams);
      double common = attacked.nextLoss(theta, new double[theta.length], 0);
      double odd = attacked.nextLoss(theta, new double[theta.length], 1);
      loss = (x, y) -> y == 0 ? common : odd;
    } else {
      AttackedExample attacked = new AttackedExample(objective, streams);
      loss = (x, y) -> attacked.nextLoss(theta, x, y);
    }
  }

  public double onRow(Examples examples, long row) {
    return mean(examples, row, 1);
  }

  public double on(Examples examples) {
    return mean(examples, 0, examples.size());
  }

  /** The mean absolute difference from the loss at another θ. */
  public double meanDistance(Risk other, Examples examples) {
    Examples.Cursor cursor = examples.cursor();
    double sum = 0;
    for (long row = 0; row < examples.size(); row++) {
      double[] x = cursor.moveTo(row);
      sum += Math.abs(loss.at(x, cursor.label()) - other.loss.at(x, cursor.label()));
    }
    return sum / (double) examples.size();
  }

  /** The mean over {@code count} consecutive rows. */
  public double mean(Examples examples, long from, long count) {
    Optional<SparseCursor> sparse = readsSparseRows ? examples.sparseCursor() : Optional.empty();
    return sparse.isPresent()
        ? mean(sparse.get(), from, count)
        : mean(examples.cursor(), from, count);
  }

  private double mean(SparseCursor cursor, long from, long count) {
    double intercept = ((LinearModel) objective.model()).interceptOf(theta);
    double shift = objective.attack().threat().shift(theta, objective.shape().numeric());
    double sum = 0;
    for (long row = from; row < from + count; row++) {
      double margin = cursor.dot(cursor.moveTo(row), theta) + intercept;
      sum += ((MarginLoss) objective.loss()).attackedValue(margin, cursor.label(), shift);
    }
    return sum / (double) count;
  }

  private double mean(Examples.Cursor cursor, long from, long count) {
    double sum = 0;
    for (long row = from; row < from + count; row++) {
      sum += loss.at(cursor.moveTo(row), cursor.label());
    }
    return sum / (double) count;
  }
}
