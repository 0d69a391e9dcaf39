package ballast.jobs.deep;

import ballast.common.attack.GradientAttack;
import ballast.common.geometry.Norm;
import ballast.common.random.RandomStream;
import java.util.function.Function;

/** FGM and PGD on a batch of images. Each stays in its own ball, with pixels within [0, 1]. */
record PixelAttack(GradientAttack settings, int pixelsEach) {
  /** The divergence has no gradient at the clean image, so its attack starts this far away. */
  private static final double NUDGE = 0.001;

  float[] raiseCrossEntropy(Network network, float[] clean, int[] labels, RandomStream random) {
    return ascend(network, clean, logits -> logits.attackSlopes(labels), 0, random);
  }

  float[] raiseDivergence(Network network, float[] clean, RandomStream random) {
    Logits reference = network.predict(clean);
    return ascend(
        network, clean, logits -> logits.divergenceAttackSlopes(reference), NUDGE, random);
  }

  private float[] ascend(
      Network network,
      float[] clean,
      Function<Logits, float[]> slopes,
      double nudge,
      RandomStream random) {
    Norm norm = settings.threat().norm();
    float[] point = clean.clone();
    double[] move = new double[pixelsEach];
    for (int start = 0;
        start < clean.length && (settings.randomStart() || nudge > 0);
        start += pixelsEach) {
      if (settings.randomStart()) {
        norm.drawFromBall(settings.threat().radius(), random, move, pixelsEach);
      } else {
        random.fillGaussian(move, pixelsEach, nudge);
      }
      place(clean, move, point, start);
    }
    double[] direction = new double[pixelsEach];
    for (int step = 0; step < settings.steps(); step++) {
      float[] gradient = network.inputGradient(point, slopes);
      for (int start = 0; start < clean.length; start += pixelsEach) {
        for (int p = 0; p < pixelsEach; p++) {
          move[p] = (double) point[start + p] - clean[start + p];
          direction[p] = gradient[start + p];
        }
        norm.addSteepest(settings.stepSize(), direction, move, pixelsEach);
        place(clean, move, point, start);
      }
    }
    return point;
  }

  /** Clamping only shortens a move, and rounding goes towards the clean pixel. */
  private void place(float[] clean, double[] move, float[] point, int start) {
    settings.threat().norm().project(move, pixelsEach, settings.threat().radius());
    for (int p = 0; p < pixelsEach; p++) {
      float from = clean[start + p];
      float to = (float) Math.max(0, Math.min(1, from + move[p]));
      point[start + p] =
          Math.abs((double) to - from) > Math.abs(move[p]) ? Math.nextAfter(to, from) : to;
    }
  }
}
