package ballast.jobs.input;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a cell's text means, whichever column it is in. */
final class Cells {
  private static final Set<String> MISSING =
      Set.of(
          "", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "--", ".",
          "\u2013", "\u2014");

  /** A number wrapped in a unit, or infinite: neither usable as it is nor meant as a category. */
  private static final Pattern DRESSED_NUMBER =
      Pattern.compile(
          "[-+(]?\\p{Sc}\\h?[-(]?[\\d.,\\h]+\\)?|[-+]?[\\d.,\\h]+(\\p{Sc}|%)|\\([\\d.,]+\\)|[\\d.,]+-|'[-+]?[\\d.,]+|=\"?[-+]?[\\d.,]+\"?|[-+]?(inf|infinity)",
          Pattern.CASE_INSENSITIVE);

  private Cells() {}

  /** Drops surrounding blanks and invisible marks, and spells accents and line ends one way. */
  static String clean(String text) {
    int from = 0;
    int to = text.length();
    while (from < to && isBlank(text.charAt(from))) {
      from++;
    }
    while (to > from && isBlank(text.charAt(to - 1))) {
      to--;
    }
    String trimmed = text.substring(from, to).replace("\r\n", "\n");
    return org.apache.commons.lang3.StringUtils.isAsciiPrintable(trimmed)
        ? trimmed
        : Normalizer.normalize(trimmed, Normalizer.Form.NFC);
  }

  static boolean isDigits(String text, int from, int to) {
    for (int i = from; i < to; i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return from < to;
  }

  private static boolean isBlank(char c) {
    return c <= ' ' || Character.isSpaceChar(c) || c == '\uFEFF' || c == '\u200B';
  }

  static boolean isMissing(String cell) {
    return cell.length() <= 4 && MISSING.contains(fold(cell));
  }

  /**
   * The number that a category spells, so that 1, +1, 1.0 and 1,0 are one; or NaN, as for 1,000.
   */
  static double number(String cell) {
    double byPoint = DecimalMark.POINT.parse(cell);
    if (cell.indexOf(',') < 0) {
      return byPoint + 0.0; // Adding zero turns −0 into 0.
    }
    double byComma = DecimalMark.COMMA.parse(cell);
    return Double.isNaN(byPoint) ? byComma + 0.0 : Double.isNaN(byComma) ? byPoint : Double.NaN;
  }

  static boolean isDressedNumber(String cell) {
    return DRESSED_NUMBER.matcher(cell).matches();
  }

  /** One spelling for texts that differ only in case, letter width or a final full stop. */
  static String fold(String text) {
    String folded = Normalizer.normalize(text, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    return folded.endsWith(".") ? folded.substring(0, folded.length() - 1) : folded;
  }

  /** The wanted names that {@link #find} would not find. */
  static List<String> absent(List<String> names, List<String> wanted) {
    Set<String> folded = names.stream().map(Cells::fold).collect(Collectors.toSet());
    return wanted.stream().filter(name -> !folded.contains(fold(clean(name)))).toList();
  }

  /** The position of a name, ignoring case only if no name matches exactly; or −1. */
  static int find(List<String> names, String name) {
    int exact = names.indexOf(clean(name));
    return exact >= 0 ? exact : names.stream().map(Cells::fold).toList().indexOf(fold(clean(name)));
  }
}
