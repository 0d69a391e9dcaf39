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
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** What the two ways of running replicas share: where finished tasks go, and who hears of them. */
final class Execution {
  final Study study;
  private final WorkLog work;
  private final Listener listener;
  private final Backlog backlog;
  private final Set<String> warnings = new HashSet<>();
  private long replicasCommitted;
  private double secondsCommitted;

  Execution(Study study, WorkLog work, Listener listener, Backlog backlog) {
    this.study = study;
    this.work = work;
    this.listener = listener;
    this.backlog = backlog;
  }

  Cell cell(String id) {
    return study.cells().stream().filter(cell -> cell.id().equals(id)).findFirst().orElseThrow();
  }

  static IOException failure(Exception cause) {
    return new IOException(
        "a Spark job failed: " + ExceptionUtils.getRootCauseMessage(cause), cause);
  }

  /** Shows at least this much as done, or what has been committed if that is more. */
  void showProgress(long replicas, double expectedSeconds) {
    listener.progress(
        Math.min(Math.max(replicas, replicasCommitted), backlog.replicas),
        backlog.replicas,
        Math.min(
            Math.nextDown(1.0), Math.max(expectedSeconds, secondsCommitted) / backlog.seconds));
  }

  void commit(List<Task> tasks, List<Task.Outcome> outcomes) throws IOException {
    Map<Slice, byte[]> results = new LinkedHashMap<>();
    for (int t = 0; t < outcomes.size(); t++) {
      Task.Outcome outcome = outcomes.get(t);
      for (int s = 0; s < outcome.results.length; s++) {
        results.put(tasks.get(t).slice(s), outcome.results[s]);
      }
      if (!outcome.warning.isEmpty() && warnings.add(outcome.warning)) {
        listener.warning(outcome.warning);
      }
      replicasCommitted += tasks.get(t).replicas();
      secondsCommitted += tasks.get(t).expectedSeconds;
    }
    work.commit(
        results,
        outcomes.stream().map(outcome -> outcome.kernel).collect(Collectors.toSet()),
        outcomes.stream().mapToDouble(outcome -> outcome.seconds).sum());
  }

  void note(String message) {
    listener.note(message);
  }
}
