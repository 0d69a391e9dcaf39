package ballast.jobs.study;

import ballast.common.settings.Internal;
import ballast.common.settings.Key;

/** What a study measures. */
@Internal
public enum Job {
  /** Coupled runs on neighbouring datasets. */
  STABILITY,
  /** Single runs on streamed rows, so that n is not limited by memory. */
  EXCESS_RISK,
  /** Independent runs on neighbouring datasets, to refute a privacy claim. */
  AUDIT;

  static final Key<String> KEY = Key.choice("job", values());

  /** What its pieces of work are called. */
  public String piece() {
    return this == AUDIT ? "block" : "replica";
  }

  Key<Long> neighbours() {
    return this == STABILITY ? Grid.NEIGHBOURS : Key.whole(Grid.NEIGHBOURS.name(), 0, 0).orElse(0L);
  }
}
