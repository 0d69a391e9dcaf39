package ballast.jobs.input;

import static java.util.Objects.requireNonNull;

import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Node;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * How a table's rows become examples. Numbers come first, since only they can be attacked.
 *
 * @param features empty for a LIBSVM file
 * @param indexBase the index of a LIBSVM file's first feature
 */
@Internal
public record Encoding(List<Feature> features, Labels labels, int dimension, int indexBase)
    implements Serializable {
  static final int MOST_FEATURES = 1_000_000;

  public Encoding {
    features = List.copyOf(features);
  }

  public static Encoding of(List<Feature> features, Labels labels) {
    long dimension = features.stream().mapToLong(Feature::width).sum();
    if (dimension == 0 || dimension > MOST_FEATURES) {
      throw BadInputException.about(
          "data.schema",
          dimension == 0
              ? "there is no usable column beside the label; check data.ignore and data.schema"
              : "the columns give over "
                  + Messages.count(MOST_FEATURES, "feature")
                  + "; use fewer categories, or a LIBSVM file");
    }
    return new Encoding(
        features.stream()
            .sorted(Comparator.comparing(feature -> feature instanceof Feature.OneHot))
            .toList(),
        labels,
        (int) dimension,
        0);
  }

  /** From a schema alone. Without a label's name, every column is a feature. */
  public static Encoding of(Node schemaDocument, Optional<String> label, boolean scale) {
    Map<String, Schema.Column> columns = Schema.parse(schemaDocument).columns();
    List<String> names = List.copyOf(columns.keySet());
    int labelAt = label.map(name -> Cells.find(names, name)).orElse(-1);
    if (label.isPresent() && labelAt < 0) {
      throw BadInputException.about(
          "data.schema",
          "the schema does not list the label "
              + Messages.quote(label.get())
              + ", whose categories or bounds must be public too; add it, or correct data.label");
    }
    List<Feature> features = new ArrayList<>();
    columns.forEach(
        (name, column) -> {
          if (labelAt < 0 || !name.equals(names.get(labelAt))) {
            features.add(
                column instanceof Schema.Bounds bounds
                    ? Feature.Numeric.bounded(name, bounds, scale)
                    : Feature.OneHot.of(name, ((Schema.Categories) column).names()));
          }
        });
    return of(
        features,
        labelAt < 0
            ? Labels.of("", List.of())
            : Labels.declared(
                names.get(labelAt),
                requireNonNull(columns.get(names.get(labelAt))),
                Labels.MOST_CLASSES));
  }

  public boolean isLibsvm() {
    return features.isEmpty();
  }

  /** How many leading features are numbers. */
  public int numeric() {
    return isLibsvm()
        ? dimension
        : (int) features.stream().filter(Feature.Numeric.class::isInstance).count();
  }

  public List<String> featureNames() {
    return isLibsvm()
        ? IntStream.range(0, dimension).mapToObj(j -> String.valueOf(j + indexBase)).toList()
        : features.stream().flatMap(feature -> feature.names().stream()).toList();
  }

  /** A bound on a row's length that the bounds imply, or infinity. */
  public double rowNorm() {
    return isLibsvm()
        ? Double.POSITIVE_INFINITY
        : Math.sqrt(largestSizes().map(size -> size * size).sum());
  }

  public double largestEntry() {
    return largestSizes().max().orElse(Double.POSITIVE_INFINITY);
  }

  private DoubleStream largestSizes() {
    return features.stream()
        .mapToDouble(
            feature ->
                feature instanceof Feature.Numeric number
                    ? Math.max(-number.encode(number.min()), number.encode(number.max()))
                    : 1);
  }
}
