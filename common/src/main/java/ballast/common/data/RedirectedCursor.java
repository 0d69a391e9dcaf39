package ballast.common.data;

/** A view of other rows. A subclass moves it, and the entries are then those of its source. */
abstract class RedirectedCursor implements SparseCursor {
  SparseCursor source;

  RedirectedCursor(SparseCursor source) {
    this.source = source;
  }

  @Override
  public int index(int entry) {
    return source.index(entry);
  }

  @Override
  public double value(int entry) {
    return source.value(entry);
  }

  @Override
  public double label() {
    return source.label();
  }
}
