package ballast.common.random;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ballast.common.Fixtures;
import ballast.common.data.Examples;
import ballast.common.data.GaussianLinear;
import ballast.common.random.Streams.Purpose;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.junit.jupiter.api.Test;

class RandomStreamTest {
  private static final int DRAWS = 500_000;

  /** By the DKW inequality a normal sample fails once in 10⁹; one 5% off in scale does not pass. */
  private static void assertStandardNormal(IntToDoubleFunction draw) {
    double gap =
        Fixtures.largestCdfGap(
            IntStream.range(0, DRAWS).mapToDouble(draw).toArray(), new NormalDistribution());
    assertTrue(gap <= Math.sqrt(Math.log(2 / 1e-9) / (2.0 * DRAWS)), "largest CDF gap " + gap);
  }

  private static double first(long seed, long replica, Purpose purpose, long substream) {
    RandomStream stream = new Streams(seed, replica).open(purpose);
    stream.seek(substream);
    return stream.gaussian();
  }

  @Test
  void oneStreamIsNormal() {
    RandomStream stream = Fixtures.STREAMS.open(Purpose.DATA);
    assertStandardNormal(i -> stream.gaussian());
  }

  @Test
  void aFillHasTheBitsOfTheLibrarysSampler() {
    RandomStream filling = Fixtures.STREAMS.open(Purpose.DATA);
    RandomStream sampling = Fixtures.STREAMS.open(Purpose.DATA);
    for (int length = 0; length < 1000; length++) {
      double[] filled = new double[length];
      filling.fillGaussian(filled, length, 0.3);
      assertArrayEquals(
          DoubleStream.generate(() -> 0.3 * sampling.gaussian()).limit(length).toArray(), filled);
    }
  }

  /** Any correlation between adjacent keys would change the variance of this sum. */
  @Test
  void adjacentKeysAreIndependent() {
    assertStandardNormal(
        i ->
            (first(1, 0, Purpose.DATA, 2L * i)
                    + first(1, 0, Purpose.DATA, 2L * i + 1)
                    + first(1, 1, Purpose.DATA, 2L * i)
                    + first(2, 0, Purpose.DATA, 2L * i)
                    + first(1, 0, Purpose.SAMPLING, 2L * i))
                / Math.sqrt(5));
  }

  @Test
  void aRowDependsOnItsIndexAlone() {
    Examples.Cursor small =
        new GaussianLinear(Fixtures.sized(10, 3, 1)).sample(Fixtures.STREAMS).training().cursor();
    Examples.Cursor large =
        new GaussianLinear(Fixtures.sized(1000, 3, 1)).sample(Fixtures.STREAMS).training().cursor();
    large.moveTo(900);
    assertArrayEquals(small.moveTo(7), large.moveTo(7));
    assertEquals(small.label(), large.label());
  }
}
