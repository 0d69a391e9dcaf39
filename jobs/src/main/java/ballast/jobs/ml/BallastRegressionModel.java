package ballast.jobs.ml;

import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;

/** A fitted {@link BallastRegressor}. */
public final class BallastRegressionModel extends BallastModel<BallastRegressionModel> {
  private static final long serialVersionUID = 1;

  public BallastRegressionModel() {
    this(Identifiable.randomUID("ballastRegressor"));
  }

  public BallastRegressionModel(String uid) {
    super(uid);
  }

  public static MLReader<BallastRegressionModel> read() {
    return new ModelStore.Reader<>(BallastRegressionModel::new, false);
  }

  /** A saved stage, or a folder that {@code ballast train} wrote. */
  public static BallastRegressionModel load(String path) {
    return read().load(path);
  }
}
