package ballast.common.audit;

import ballast.common.settings.Internal;

/** Turns a cell's blocks, added in order, into a finding. */
@Internal
public interface Tally {
  void add(Scores block);

  Finding finding();
}
