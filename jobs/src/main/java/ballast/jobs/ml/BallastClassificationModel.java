package ballast.jobs.ml;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** A fitted {@link BallastClassifier}. Only the logistic loss gives a probability column. */
public final class BallastClassificationModel extends BallastModel<BallastClassificationModel> {
  private static final long serialVersionUID = 1;

  private final Param<String> rawPredictionCol;
  private final Param<String> probabilityCol;

  public BallastClassificationModel() {
    this(Identifiable.randomUID("ballastClassifier"));
  }

  public BallastClassificationModel(String uid) {
    super(uid);
    rawPredictionCol = new Param<>(this, "rawPredictionCol", "the column for each class's score");
    probabilityCol = new Param<>(this, "probabilityCol", "the column for each class's probability");
    setDefault(rawPredictionCol, "rawPrediction");
    setDefault(probabilityCol, "probability");
  }

  public static MLReader<BallastClassificationModel> read() {
    return new ModelStore.Reader<>(BallastClassificationModel::new, true);
  }

  /** A saved stage, or a folder that {@code ballast train} wrote. */
  public static BallastClassificationModel load(String path) {
    return read().load(path);
  }

  public Param<String> rawPredictionCol() {
    return rawPredictionCol;
  }

  public BallastClassificationModel setRawPredictionCol(String value) {
    return with(rawPredictionCol, value);
  }

  public Param<String> probabilityCol() {
    return probabilityCol;
  }

  public BallastClassificationModel setProbabilityCol(String value) {
    return with(probabilityCol, value);
  }

  @Override
  Map<StructField, ScoreFunction> outputs() {
    Map<StructField, ScoreFunction> outputs = new LinkedHashMap<>();
    outputs.put(
        DataTypes.createStructField(
            getOrDefault(rawPredictionCol), SQLDataTypes.VectorType(), true),
        (model, scores) ->
            Vectors.dense(scores.length == 1 ? new double[] {-scores[0], scores[0]} : scores));
    if (fitted().hasProbabilities()) {
      outputs.put(
          DataTypes.createStructField(
              getOrDefault(probabilityCol), SQLDataTypes.VectorType(), true),
          (model, scores) -> Vectors.dense(model.probabilities(scores)));
    }
    outputs.putAll(super.outputs());
    return outputs;
  }
}
