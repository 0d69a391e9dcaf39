package ballast.common.data;

import ballast.common.random.RandomStream;

/** Draws rows with replacement. It works a little ahead, so that the rows can be prefetched. */
public final class RowSampler {
  /** How many rows it draws at once. */
  public static final int AHEAD = 32;

  private final Examples examples;
  private final RandomStream random;
  private final long[] upcoming = new long[AHEAD];
  private int used = upcoming.length;

  public RowSampler(Examples examples, RandomStream random) {
    this.examples = examples;
    this.random = random;
  }

  public long next() {
    if (used == upcoming.length) {
      for (int i = 0; i < upcoming.length; i++) {
        upcoming[i] = random.below(examples.size());
      }
      examples.prefetch(upcoming);
      used = 0;
    }
    return upcoming[used++];
  }
}
