package ballast.jobs.results;

/** Consecutive replicas of one cell. */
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
