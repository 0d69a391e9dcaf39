package ballast.jobs.results;

import ballast.common.settings.Internal;

/** Consecutive replicas of one cell. */
@Internal
public record Slice(String cell, long first, long count) {
  long end() {
    return first + count;
  }

  public Slice head(long replicas) {
    return new Slice(cell, first, replicas);
  }

  public Slice after(long replicas) {
    return new Slice(cell, first + replicas, count - replicas);
  }
}
