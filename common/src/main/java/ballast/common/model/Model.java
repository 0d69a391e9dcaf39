package ballast.common.model;

import ballast.common.random.RandomStream;
import java.io.Serializable;

/** A family of real-valued predictors, indexed by a flat parameter vector θ. */
public interface Model extends Serializable {
  int parameterCount(int dimension);

  /** How many leading parameters a penalty applies to. */
  default int penalisedCount(int dimension) {
    return parameterCount(dimension);
  }

  /** Sets the starting point, given an array of zeros. Coupled runs share it. */
  default void initialise(double[] theta, RandomStream random) {}

  /** An evaluator for one thread. */
  Predictor predictor(int dimension);

  /**
   * A model's output and its derivatives, computed without allocating. A derivative is asked for
   * only right after {@link #predict} at the same θ and x, so it may reuse that work.
   */
  interface Predictor {
    double predict(double[] theta, double[] x);

    /** Adds {@code scale} times the output's gradient in θ. */
    void addParameterGradient(double[] theta, double[] x, double scale, double[] out);

    /** Adds {@code scale} times the output's gradient in x. */
    void addInputGradient(double[] theta, double[] x, double scale, double[] out);
  }
}
