package ballast.jobs.input;

/** Something about a cell or a row that changes how it is used. */
public enum Remark {
  MISSING("missing, so the middle of its range or no category"),
  CLAMPED("outside its bounds, so clamped"),
  UNREADABLE("not a finite number, so treated as missing"),
  AMBIGUOUS("a comma that could be decimal or between thousands; set data.decimal to say which"),
  UNKNOWN("not a listed category or feature, so left out"),
  NO_LABEL("no usable label, so the row has no effect"),
  MALFORMED(
      "wrong number of fields, bad quotes or too long, so the row has no effect; if fields hold"
          + " line breaks, set data.quoted-newlines to true");

  private final String meaning;

  Remark(String meaning) {
    this.meaning = meaning;
  }

  public String meaning() {
    return meaning;
  }
}
