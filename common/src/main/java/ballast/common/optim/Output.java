package ballast.common.optim;

/** What a run of steps returns. */
public enum Output {
  LAST,
  /** The mean of the iterates after each step; the starting point is not among them. */
  AVERAGE,
  /** The mean of the later half of them. Until that half begins, it is the last. */
  TAIL_AVERAGE
}
