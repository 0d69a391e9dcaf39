package ballast.common.audit;

/** Turns a cell's blocks, added in order, into a finding. */
public interface Tally {
  void add(Scores block);

  Finding finding();
}
