package ballast.jobs.input;

/** Takes a row's features one by one. Those that are left out are 0. */
@FunctionalInterface
public interface Entries {
  void add(int index, double value);
}
