package ballast.common.optim;

import ballast.common.settings.Internal;

/** What a run of steps returns. */
@Internal
public enum Output {
  LAST,
  /** The mean of the iterates after each step; the starting point is not among them. */
  AVERAGE,
  /** The mean of the later half of them. Until that half begins, it is the last. */
  TAIL_AVERAGE
}
