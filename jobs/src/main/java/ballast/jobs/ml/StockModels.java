package ballast.jobs.ml;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.common.settings.BadInputException;
import ballast.jobs.fit.FittedModel;
import ballast.jobs.input.Encoding;
import ballast.jobs.input.Feature;
import ballast.jobs.io.Messages;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.classification.LinearSVCModel;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.feature.SQLTransformer;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.linalg.DenseMatrix;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.regression.LinearRegressionModel;
import org.apache.spark.ml.util.Identifiable;

/**
 * Builds MLlib's own stages from ours. Their constructors are internal to Spark, so they are called
 * here alone.
 */
final class StockModels {
  private StockModels() {}

  /**
   * A logistic or linear regression; or for another classifying loss, a linear SVC, which has no
   * probabilities.
   */
  static Transformer of(FittedModel model) {
    double[] intercepts = model.intercepts();
    if (model.classes() == 0) {
      return new LinearRegressionModel(
          Identifiable.randomUID("linReg"), Vectors.dense(model.weights(0)), intercepts[0]);
    }
    if (!model.hasProbabilities()) {
      return new LinearSVCModel(
          Identifiable.randomUID("linearsvc"), Vectors.dense(model.weights(0)), intercepts[0]);
    }
    double[] weights =
        IntStream.range(0, intercepts.length)
            .mapToObj(model::weights)
            .flatMapToDouble(Arrays::stream)
            .toArray();
    return new LogisticRegressionModel(
        Identifiable.randomUID("logreg"),
        new DenseMatrix(intercepts.length, model.encoding().dimension(), weights, true),
        Vectors.dense(intercepts),
        model.classes(),
        model.classes() > 2);
  }

  /** The model after its encoding, which reads the table's own columns. */
  static PipelineModel pipeline(FittedModel model) {
    Stream<Transformer> encoder =
        model.encoding().isLibsvm()
            ? Stream.empty()
            : encoder(model.encoding(), "features").stream();
    return pipeline(Stream.concat(encoder, Stream.of(of(model))).toList());
  }

  static PipelineModel pipeline(List<Transformer> stages) {
    return new PipelineModel(
        Identifiable.randomUID("pipeline"), stages.toArray(Transformer[]::new));
  }

  /** SQL that computes each feature, an assembler, and SQL that drops the working columns. */
  static List<Transformer> encoder(Encoding encoding, String featuresColumn) {
    List<String> expressions =
        encoding.features().stream().flatMap(StockModels::expressions).toList();
    List<String> names =
        IntStream.range(0, expressions.size()).mapToObj(j -> "encoded_feature_" + j).toList();
    return List.of(
        new SQLTransformer()
            .setStatement(
                IntStream.range(0, names.size())
                    .mapToObj(j -> expressions.get(j) + " AS " + names.get(j))
                    .collect(Collectors.joining(", ", "SELECT *, ", " FROM __THIS__"))),
        new VectorAssembler()
            .setInputCols(names.toArray(String[]::new))
            .setOutputCol(featuresColumn),
        new SQLTransformer()
            .setStatement("SELECT * EXCEPT (" + String.join(", ", names) + ") FROM __THIS__"));
  }

  private static Stream<String> expressions(Feature feature) {
    if (feature.column().contains("${") || feature.column().contains("__THIS__")) {
      throw new BadInputException(
          "Spark's SQL would rewrite the column name "
              + Messages.quote(feature.column())
              + "; rename the column");
    }
    String text = "trim(CAST(" + Frames.quoted(feature.column()) + " AS STRING))";
    if (feature instanceof Feature.Numeric number) {
      String parsed = "try_cast(" + text + " AS DOUBLE)";
      return Stream.of(
          String.format(
              Locale.ROOT,
              "(CASE WHEN abs(%s) < %s THEN least(greatest(%1$s, %s), %s) ELSE %s END - %s) / %s",
              parsed,
              literal(Double.POSITIVE_INFINITY),
              literal(number.min()),
              literal(number.max()),
              literal(number.missing()),
              literal(number.centre()),
              literal(number.spread())));
    }
    Map<String, Integer> positions = new TreeMap<>(((Feature.OneHot) feature).positions());
    String table =
        positions.entrySet().stream()
            .map(entry -> literal(entry.getKey()) + ", " + entry.getValue())
            .collect(Collectors.joining(", ", "map(", ")"));
    String position =
        "coalesce(try_element_at("
            + table
            + ", "
            + text
            + "), try_element_at("
            + table
            + ", regexp_replace(lower("
            + text
            + "), '[.]$', '')), "
            + byNumber((Feature.OneHot) feature, text)
            + "-1)";
    return IntStream.range(0, feature.width())
        .mapToObj(c -> "IF(" + position + " = " + c + ", 1D, 0D)");
  }

  /** One more look-up for {@code coalesce}, if any category is a number. */
  private static String byNumber(Feature.OneHot feature, String text) {
    return feature.numbers().isEmpty()
        ? ""
        : new TreeMap<>(feature.numbers())
            .entrySet().stream()
                .map(entry -> literal(entry.getKey()) + ", " + entry.getValue())
                .collect(
                    Collectors.joining(
                        ", ",
                        "try_element_at(map(",
                        "), try_cast(" + text + " AS DOUBLE) + 0D), "));
  }

  private static String literal(double value) {
    return "DOUBLE('" + value + "')";
  }

  /** In hexadecimal, where no text of a user's can be read as SQL. */
  private static String literal(String text) {
    return "STRING(X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "')";
  }
}
