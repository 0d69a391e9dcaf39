package ballast.jobs.run;

import static java.util.Objects.requireNonNull;

import ballast.common.measure.Cost;
import ballast.jobs.results.Slice;
import ballast.jobs.study.Cell;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The replicas still to submit, costliest first, cut into tasks of about equal time. */
final class Backlog {
  private static final int TASKS_PER_CORE_AND_WAVE = 4;

  /** Enough tasks for a smooth progress bar and an even finish, yet each worth its overhead. */
  private static final int TASKS_PER_CORE = 40;

  private static final double SHORTEST_TASK_SECONDS = 0.1;
  private static final double LONGEST_TASK_SECONDS = 10;
  private static final double WAVE_RESULT_BYTES = 16e6;

  private final Map<String, Cost> costs = new HashMap<>();
  private final Deque<Slice> slices;
  final long replicas;
  final double seconds;

  Backlog(List<Cell> cells, List<Slice> missing) {
    cells.forEach(cell -> costs.put(cell.id(), cell.simulation().cost()));
    slices =
        missing.stream()
            .sorted(Comparator.comparingDouble(slice -> -cost(slice).seconds()))
            .collect(Collectors.toCollection(ArrayDeque::new));
    replicas = missing.stream().mapToLong(Slice::count).sum();
    seconds =
        missing.stream().mapToDouble(slice -> (double) slice.count() * cost(slice).seconds()).sum();
  }

  boolean isEmpty() {
    return slices.isEmpty();
  }

  /**
   * Removes the replicas whose batches are worth spreading, if they alone would leave cores idle.
   */
  List<Slice> takeSpreadable(int cores) {
    List<Slice> large = slices.stream().filter(slice -> cost(slice).spreadable()).toList();
    if (large.stream().mapToLong(Slice::count).sum() >= cores) {
      return List.of();
    }
    slices.removeAll(large);
    return large;
  }

  /** Removes the replicas of some cells. */
  List<Slice> take(Set<String> cells) {
    List<Slice> taken = slices.stream().filter(slice -> cells.contains(slice.cell())).toList();
    slices.removeAll(taken);
    return taken;
  }

  List<Task> nextWave(int cores) {
    int size = cores * TASKS_PER_CORE_AND_WAVE;
    double taskSeconds =
        Math.min(
            LONGEST_TASK_SECONDS,
            Math.max(SHORTEST_TASK_SECONDS, seconds / cores / TASKS_PER_CORE));
    List<Task> tasks = new ArrayList<>();
    while (tasks.size() < size && !isEmpty()) {
      tasks.add(nextTask(taskSeconds, WAVE_RESULT_BYTES / size));
    }
    return tasks;
  }

  private Task nextTask(double mostSeconds, double mostBytes) {
    List<Slice> taken = new ArrayList<>();
    double spent = 0;
    double bytes = 0;
    while (!isEmpty()) {
      Slice slice = slices.getFirst();
      Cost cost = cost(slice);
      long room =
          (long)
              Math.min(
                  (mostSeconds - spent) / cost.seconds(), (mostBytes - bytes) / cost.resultBytes());
      long count = Math.min(slice.count(), Math.max(room, taken.isEmpty() ? 1 : 0));
      if (count == 0) {
        break;
      }
      slices.removeFirst();
      taken.add(new Slice(slice.cell(), slice.first(), count));
      if (count < slice.count()) {
        slices.addFirst(new Slice(slice.cell(), slice.first() + count, slice.count() - count));
      }
      spent += (double) count * cost.seconds();
      bytes += (double) count * cost.resultBytes();
    }
    return new Task(taken, spent);
  }

  private Cost cost(Slice slice) {
    return requireNonNull(costs.get(slice.cell()));
  }
}
