package ballast.common.measure;

import ballast.common.settings.Internal;
import java.util.List;

/** All that is kept of one replica. */
@Internal
public record ReplicaResult(Reading output, List<Pair> pairs, List<Reading> checkpoints) {
  /** The base run against one neighbour. The distances are NaN if the replica diverged. */
  public record Pair(long replacedRow, double argumentDistance, double lossDistance) {}

  public ReplicaResult {
    pairs = List.copyOf(pairs);
    checkpoints = List.copyOf(checkpoints);
  }
}
