package ballast.jobs.run;

import ballast.jobs.results.Slice;
import ballast.jobs.results.WorkLog;
import ballast.jobs.study.Cell;
import ballast.jobs.study.Study;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What all ways of running replicas share: where finished tasks go, and who hears of them. */
final class Execution {
  private static final long MOST_HELD_BYTES = 16 << 20;

  /** A killed driver loses this share of its time so far, between a second and a minute. */
  private static final double SHARE_AT_RISK = 0.02;

  final Study study;
  private final WorkLog work;
  private final Listener listener;
  private final Backlog backlog;
  private final Set<String> warnings = new HashSet<>();
  private final long started = System.nanoTime();
  private long replicasDone;
  private double modelledSecondsDone;

  private final Map<Slice, byte[]> held = new LinkedHashMap<>();
  private final Set<String> heldKernels = new HashSet<>();
  private long heldBytes;
  private double heldSeconds;
  private double lastCommit;

  Execution(Study study, WorkLog work, Listener listener, Backlog backlog) {
    this.study = study;
    this.work = work;
    this.listener = listener;
    this.backlog = backlog;
  }

  Cell cell(String id) {
    return study.cells().stream().filter(cell -> cell.id().equals(id)).findFirst().orElseThrow();
  }

  void showProgress() {
    showProgress(0);
  }

  /** Counts some seconds of unfinished replicas as done too. */
  void showProgress(double modelledSecondsUnderWay) {
    listener.progress(
        replicasDone,
        backlog.replicas,
        Math.min(
            Math.nextDown(1.0), (modelledSecondsDone + modelledSecondsUnderWay) / backlog.seconds));
  }

  /** Keeps a task's results for the next commit. */
  void accept(Task task, Task.Outcome outcome) {
    List<Slice> slices = task.slices();
    for (int s = 0; s < slices.size() && outcome.done[s] > 0; s++) {
      Slice done = slices.get(s).head(outcome.done[s]);
      held.put(done, outcome.results[s]);
      heldBytes += outcome.results[s].length;
      heldSeconds += outcome.seconds[s];
      replicasDone += done.count();
      modelledSecondsDone += backlog.modelledSeconds(done);
    }
    heldKernels.add(outcome.kernel);
    if (!outcome.warning.isEmpty() && warnings.add(outcome.warning)) {
      listener.warning(outcome.warning);
    }
  }

  void commitIfDue() throws IOException {
    double pause = Math.max(1, Math.min(60, SHARE_AT_RISK * elapsedSeconds()));
    if (heldBytes >= MOST_HELD_BYTES || elapsedSeconds() - lastCommit >= pause) {
      commit();
    }
  }

  void commit() throws IOException {
    if (!held.isEmpty()) {
      work.commit(held, heldKernels, heldSeconds);
      held.clear();
      heldKernels.clear();
      heldBytes = 0;
      heldSeconds = 0;
      lastCommit = elapsedSeconds();
    }
  }

  private double elapsedSeconds() {
    return (System.nanoTime() - started) / 1e9;
  }

  void note(String message) {
    listener.note(message);
  }
}
