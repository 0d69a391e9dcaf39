package ballast.common.optim;

import ballast.common.data.Replacement;
import ballast.common.geometry.Constraint;
import ballast.common.geometry.Unconstrained;
import ballast.common.objective.Batch;
import ballast.common.objective.Run;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Coupled runs that advance together. A neighbour equals the base run until a batch holds its
 * replaced row, so it costs nothing until then.
 */
final class Lockstep {
  private static final Constraint UNCONSTRAINED = new Unconstrained();

  private final List<Trail> all = new ArrayList<>();
  private final List<Trail> waiting = new ArrayList<>();
  private final List<Trail> moving = new ArrayList<>();
  private final List<Run> movingRuns = new ArrayList<>();
  private final List<Long> checkpoints;
  private int nextCheckpoint;

  Lockstep(
      double[] start,
      List<Replacement> replacements,
      Output output,
      long steps,
      List<Long> checkpoints) {
    this.checkpoints = checkpoints;
    all.add(new Trail(new Run(start), output, steps));
    replacements.forEach(
        replacement -> waiting.add(new Trail(new Run(start, replacement), output, steps)));
    all.addAll(waiting);
    move(all.get(0));
  }

  /** The run on the dataset as it is. */
  Run base() {
    return all.get(0).run;
  }

  /** Records a step that kept within the constraint by itself. */
  void finishStep(long step) {
    finishStep(step, UNCONSTRAINED);
  }

  /** The step of the next checkpoint, or else the last one. */
  long nextStop(long lastStep) {
    return nextCheckpoint < checkpoints.size() ? checkpoints.get(nextCheckpoint) : lastStep;
  }

  /** The runs that must take the step on this batch. */
  List<Run> runsFor(Batch batch) {
    for (int k = waiting.size() - 1; k >= 0; k--) {
      if (batch.contains(waiting.get(k).run.replacedRow())) {
        Trail fork = waiting.remove(k);
        fork.takeOver(all.get(0));
        move(fork);
      }
    }
    return movingRuns;
  }

  /** Projects the runs that moved, and records the step. */
  void finishStep(long step, Constraint constraint) {
    boolean isCheckpoint =
        nextCheckpoint < checkpoints.size() && checkpoints.get(nextCheckpoint) == step;
    for (int k = 0; k < moving.size(); k++) {
      Trail trail = moving.get(k);
      constraint.project(trail.run.theta);
      trail.stepped();
      if (isCheckpoint) {
        trail.checkpoint();
      }
    }
    if (isCheckpoint) {
      nextCheckpoint++;
    }
  }

  /** The base run's fit, then the neighbours' in order. */
  List<Fit> fits() {
    Fit base = all.get(0).fit();
    if (all.size() == 1) {
      return List.of(base);
    }
    Set<Trail> neverForked = new HashSet<>(waiting);
    return all.stream().map(trail -> neverForked.contains(trail) ? base : trail.fit()).toList();
  }

  private void move(Trail trail) {
    moving.add(trail);
    movingRuns.add(trail.run);
  }
}
