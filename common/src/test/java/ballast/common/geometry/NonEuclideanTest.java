package ballast.common.geometry;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ballast.common.Fixtures;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NonEuclideanTest {
  private static double dot(double[] a, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(j -> a[j] * b[j]).sum();
  }

  private static double norm(double[] v, double p) {
    return Math.pow(Arrays.stream(v).map(entry -> Math.pow(Math.abs(entry), p)).sum(), 1 / p);
  }

  /**
   * A point of a ball's surface is a projection exactly if what was removed is normal to it there.
   */
  private static void assertNormal(
      double[] before, double[] after, double[] point, double p, double radius) {
    double[] removed =
        IntStream.range(0, before.length).mapToDouble(j -> before[j] - after[j]).toArray();
    double largest = Norms.max(removed, removed.length);
    double[] scaled = Arrays.stream(removed).map(entry -> entry / largest).toArray();
    assertEquals(radius, norm(point, p), 1e-9 * radius);
    assertEquals(
        radius * (p == 1 ? 1 : norm(scaled, p / (p - 1))), dot(scaled, point), 1e-8 * radius);
  }

  @Test
  void theL1BallsStepAndProjectionAreNoRescaling() {
    L1Ball ball = new L1Ball(1);
    assertArrayEquals(new double[] {0, -1}, ball.furthestAlong(new double[] {3, -4}));
    double[] outside = {3, 1};
    ball.project(outside);
    assertArrayEquals(new double[] {1, 0}, outside);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1.001, 1.1, 1.5, 1.9, 2})
  void anLpBallProjectsToItsNearestPoint(double p) {
    SplittableRandom random = new SplittableRandom(1);
    for (int trial = 0; trial < 100; trial++) {
      double[] before = Fixtures.gaussians(random, 1 + trial % 9);
      LpBall ball = new LpBall(p, norm(before, p) * Math.pow(10, -0.01 - 4 * random.nextDouble()));
      double[] after = before.clone();
      ball.project(after);
      assertNormal(before, after, after, p, ball.radius());
      double[] furthest = ball.furthestAlong(before);
      assertNormal(before, new double[before.length], furthest, p, ball.radius());
      double[] gradient = new double[before.length];
      ball.addGaugeGradient(before, ball.radius(), gradient);
      assertArrayEquals(Fixtures.numericalGradient(at -> norm(at, p), before), gradient, 1e-6);
    }
  }

  @Test
  void theMirrorMapInvertsThePotentialsGradient() {
    double[] u = {3, -1, 0.5};
    double[] theta = new double[3];
    new MirrorMap(1.5, 1.5, 100).project(u, theta);
    assertArrayEquals(new double[] {1.479727, -0.164414, 0.041104}, theta, 1e-6);
    assertArrayEquals(
        new double[] {3, -1, 0.5},
        Fixtures.numericalGradient(at -> Math.pow(norm(at, 1.5), 2), theta),
        1e-7);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 1.2, 1.5, 2})
  void theBregmanProjectionIsExact(double p) {
    SplittableRandom random = new SplittableRandom(2);
    for (int trial = 0; trial < 100; trial++) {
      int d = 1 + trial % 40;
      double radius = 0.02 * random.nextDouble(0.1, 1);
      MirrorMap map =
          MirrorMap.of(p == 1 ? new L1Ball(radius) : new LpBall(p, radius), d).orElseThrow();
      double[] before =
          Arrays.stream(Fixtures.gaussians(random, d))
              .map(entry -> entry + Math.signum(entry))
              .toArray();
      double[] u = before.clone();
      double[] theta = new double[d];
      map.project(u, theta);
      assertNormal(before, u, theta, p, radius);
      double[] again = new double[d];
      new MirrorMap(map.p(), map.p(), 1e9).project(u, again);
      assertArrayEquals(again, theta, 1e-14);
    }
  }
}
