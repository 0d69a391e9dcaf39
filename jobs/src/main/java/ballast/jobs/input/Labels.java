package ballast.jobs.input;

import ballast.common.settings.BadInputException;
import ballast.jobs.input.ColumnProfile.Sighting;
import ballast.jobs.io.Messages;
import java.io.Serializable;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the label column holds: classes, of which the last is the positive one, or numbers.
 *
 * @param classes empty for numbers
 * @param min a public bound on a number, or infinite
 */
public record Labels(String column, List<String> classes, double min, double max)
    implements Serializable {
  public static final int MOST_CLASSES = ColumnProfile.MOST_CATEGORIES;

  private static final Map<String, String> SYNONYMS =
      Map.of("yes", "1", "true", "1", "y", "1", "no", "0", "false", "0", "n", "0");

  public Labels {
    classes = List.copyOf(classes);
  }

  public static Labels of(String column, List<String> classes) {
    return new Labels(column, classes, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
  }

  static Labels declared(String column, Schema.Column declared, int mostClasses) {
    if (declared instanceof Schema.Bounds bounds) {
      return new Labels(column, List.of(), bounds.min(), bounds.max());
    }
    List<String> names = ((Schema.Categories) declared).names();
    if (names.size() < 2 || names.size() > mostClasses) {
      throw BadInputException.about(
          "data.schema",
          "the label "
              + Messages.quote(column)
              + " needs "
              + (mostClasses == 2 ? "exactly two" : "from 2 to " + mostClasses)
              + " categories in the schema, the positive class last");
    }
    return of(column, names);
  }

  /** From the schema's categories, or else from what the column holds. */
  static Labels found(
      ColumnProfile profile, Schema.@Nullable Column declared, boolean classify, int mostClasses) {
    if (declared instanceof Schema.Categories) {
      return declared(profile.name, declared, mostClasses);
    }
    if (!classify && profile.looksNumeric()) {
      return of(profile.name, List.of());
    }
    List<Sighting> found = firstSightings(profile);
    if (found.size() > mostClasses) {
      throw profile.error(
          found.get(mostClasses),
          (mostClasses == 2
                  ? "is a third class beside "
                      + Messages.quote(found.get(0).cell())
                      + " and "
                      + Messages.quote(found.get(1).cell())
                      + "; labels must be two classes"
                  : "is one of over " + mostClasses + " classes; labels must be fewer classes")
              + ", or numbers with loss.kind squared or absolute");
    }
    if (found.size() < 2) {
      throw BadInputException.about(
          "data.label",
          "the label "
              + Messages.quote(profile.name)
              + " has fewer than two classes; check data.label");
    }
    return of(profile.name, distinct(profile).stream().map(Sighting::cell).toList());
  }

  private static List<Sighting> firstSightings(ColumnProfile profile) {
    Map<String, Sighting> classes = new LinkedHashMap<>();
    profile.values().forEach(value -> classes.putIfAbsent(identity(value.cell()), value));
    return List.copyOf(classes.values());
  }

  /** A column's values under one spelling each, with the larger number or the later word last. */
  static List<Sighting> distinct(ColumnProfile profile) {
    return firstSightings(profile).stream()
        .sorted(
            Comparator.comparing((Sighting value) -> number(identity(value.cell())))
                .thenComparing(value -> identity(value.cell())))
        .toList();
  }

  /** One spelling for Yes, yes, TRUE, 1, +1 and 1.0. */
  private static String identity(String cell) {
    String word = SYNONYMS.getOrDefault(Cells.fold(cell), Cells.fold(cell));
    double number = number(word);
    return Double.isNaN(number) ? word : String.valueOf(number + 0.0);
  }

  private static double number(String text) {
    return DecimalMark.POINT.parse(text.replace(',', '.'));
  }

  /** The position of a cell's class, or NaN. Beside a yes, 0 and −1 both mean no. */
  double classOf(String cell) {
    int position = classes.indexOf(cell);
    if (position < 0) {
      List<String> identities = classes.stream().map(Labels::identity).toList();
      String identity = identity(cell);
      position = identities.indexOf(identity);
      List<String> noes = List.of("0.0", "-1.0");
      int yes = identities.indexOf("1.0");
      if (position < 0
          && classes.size() == 2
          && yes >= 0
          && noes.contains(identity)
          && noes.contains(identities.get(1 - yes))) {
        position = 1 - yes;
      }
    }
    return position < 0 ? Double.NaN : position;
  }

  public String description() {
    if (classes.size() == 2) {
      return Messages.quote(classes.get(1))
          + " is +1, "
          + Messages.quote(classes.get(0))
          + " is -1";
    }
    return classes.isEmpty()
        ? "a number"
        : classes.size() + " classes (" + Messages.list(classes) + ")";
  }

  /** For a reader that does not pass over a row without a label. */
  BadInputException unusable(String cell, RowSource.Place place) {
    return place.error(
        "the label "
            + Messages.quote(column)
            + (Cells.isMissing(cell)
                ? " is missing; fill it in or remove the row"
                : " is "
                    + Messages.quote(cell)
                    + ", which the schema does not list; correct the row or the schema"));
  }
}
