package ballast.jobs.input;

/** What a reader does about a row that is not as it should be. */
enum Strictness {
  /** It stops with a message that names the row. */
  STRICT,
  /** The same, but it needs no label, and keeps the row's own cells. */
  UNLABELLED,
  /** It says nothing, and gives the row no effect, as a private fit must. */
  SILENT
}
