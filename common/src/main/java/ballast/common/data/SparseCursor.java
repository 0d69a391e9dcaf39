package ballast.common.data;

/** Reads rows by their non-zero entries, for one thread. No index occurs twice in a row. */
public interface SparseCursor {
  /** Moves to a row, and returns how many entries it has. */
  int moveTo(long row);

  int index(int entry);

  double value(int entry);

  double label();

  /** The current row's squared length. */
  default double square(int entries) {
    double sum = 0;
    for (int entry = 0; entry < entries; entry++) {
      sum += value(entry) * value(entry);
    }
    return sum;
  }

  /** The inner product of the current row's entries with the start of θ. */
  default double dot(int entries, double[] theta) {
    double sum = 0;
    for (int entry = 0; entry < entries; entry++) {
      sum += value(entry) * theta[index(entry)];
    }
    return sum;
  }
}
