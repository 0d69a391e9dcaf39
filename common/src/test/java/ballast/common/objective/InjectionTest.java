package ballast.common.objective;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ballast.common.Fixtures;
import ballast.common.attack.ExactAttack;
import ballast.common.data.DataShape;
import ballast.common.data.DenseExamples;
import ballast.common.data.Examples;
import ballast.common.loss.SquaredDistanceLoss;
import ballast.common.model.LinearModel;
import java.util.List;
import org.apache.commons.math3.distribution.LaplaceDistribution;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.distribution.RealDistribution;
import org.apache.commons.math3.distribution.UniformRealDistribution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class InjectionTest {
  private static final double SD = 0.3;
  private static final int DRAWS = 200_000;

  /** By the DKW inequality a correct law fails once in 10⁹ runs. */
  private static void assertFollows(Injection.Law law, double[] draws) {
    RealDistribution expected =
        switch (law) {
          case GAUSSIAN -> new NormalDistribution(0, SD);
          case UNIFORM -> new UniformRealDistribution(-Math.sqrt(3) * SD, Math.sqrt(3) * SD);
          case LAPLACE -> new LaplaceDistribution(0, SD / Math.sqrt(2));
        };
    assertEquals(SD * SD, expected.getNumericalVariance(), 1e-15);
    assertTrue(
        Fixtures.largestCdfGap(draws, expected) <= Math.sqrt(Math.log(2e9) / (2 * draws.length)));
  }

  /** At θ = x = 0 the gradient of ½‖θ − x‖² is the parameter noise less the input noise. */
  @ParameterizedTest
  @EnumSource(Injection.Law.class)
  void bothNoisesFollowTheChosenLaw(Injection.Law law) {
    for (Injection injection : List.of(new Injection(SD, 0, law), new Injection(0, SD, law))) {
      Examples row = new DenseExamples(new double[1][DRAWS], new double[1]);
      Objective objective =
          new Objective(
              new DataShape(1, DRAWS, DRAWS, false),
              new LinearModel(false),
              new SquaredDistanceLoss(),
              ExactAttack.NONE,
              injection,
              Penalty.NONE);
      Run run = new Run(new double[DRAWS]);
      objective.gradients(row, Fixtures.STREAMS, 1).sum(Batch.all(row), List.of(run));
      assertFollows(law, run.gradient);
    }
  }
}
