package ballast.submit.bench;

import ballast.common.linalg.Kernels;
import dev.ludovic.netlib.blas.BLAS;
import dev.ludovic.netlib.blas.JavaBLAS;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.netlib.blas.Dgemv;
import org.netlib.blas.Dger;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A hidden layer's three products for one example: forwards, back to the input, and to the weights.
 */
@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public class LayerBenchmark {
  @Param({"5x64", "100x256"})
  public String size;

  private final BLAS vectorBlas = JavaBLAS.getInstance();
  private int inputs;
  private int width;
  private double[] weights;
  private double[] gradient;
  private double[] x;
  private double[] back;
  private double[] hidden;

  @Setup
  public void draw() {
    inputs = Integer.parseInt(size.substring(0, size.indexOf('x')));
    width = Integer.parseInt(size.substring(size.indexOf('x') + 1));
    SplittableRandom random = new SplittableRandom(1);
    weights = random.doubles((long) inputs * width).toArray();
    x = random.doubles(inputs).toArray();
    gradient = new double[weights.length];
    back = new double[inputs];
    hidden = new double[width];
  }

  @Benchmark
  public double[] ourKernels() {
    Arrays.fill(hidden, 0);
    for (int k = 0; k < inputs; k++) {
      Kernels.ACTIVE.addScaled(x[k], weights, k * width, hidden, 0, width);
    }
    for (int k = 0; k < inputs; k++) {
      back[k] = Kernels.ACTIVE.dot(weights, k * width, hidden, width);
    }
    for (int k = 0; k < inputs; k++) {
      Kernels.ACTIVE.addScaled(x[k], hidden, 0, gradient, k * width, width);
    }
    return back;
  }

  /** The only netlib routines whose bits repeat. */
  @Benchmark
  public double[] netlibReference() {
    Dgemv.dgemv("N", width, inputs, 1, weights, 0, width, x, 0, 1, 0, hidden, 0, 1);
    Dgemv.dgemv("T", width, inputs, 1, weights, 0, width, hidden, 0, 1, 0, back, 0, 1);
    Dger.dger(width, inputs, 1, hidden, 0, 1, x, 0, 1, gradient, 0, width);
    return back;
  }

  @Benchmark
  public double[] netlibVector() {
    vectorBlas.dgemv("N", width, inputs, 1, weights, width, x, 1, 0, hidden, 1);
    vectorBlas.dgemv("T", width, inputs, 1, weights, width, hidden, 1, 0, back, 1);
    vectorBlas.dger(width, inputs, 1, hidden, 1, x, 1, gradient, width);
    return back;
  }
}
