package ballast.jobs.deep;

import ballast.common.random.RandomStream;
import ballast.jobs.vision.Images;
import java.util.List;

/** One image of a set. */
record Picture(Images set, int index) {
  private static final int MOST_SHIFT = 4;

  static int[] labels(List<Picture> batch) {
    return batch.stream().mapToInt(picture -> picture.set.label(picture.index)).toArray();
  }

  static float[] pixels(List<Picture> batch) {
    int each = batch.get(0).set.shape().pixels();
    float[] pixels = new float[batch.size() * each];
    for (int i = 0; i < batch.size(); i++) {
      batch.get(i).set.copyTo(batch.get(i).index, pixels, i * each);
    }
    return pixels;
  }

  /**
   * Pads each image with zeros, crops it back at a random place, and mirrors it half of the time.
   */
  static float[] augmented(float[] pixels, Images.Shape shape, RandomStream random) {
    float[] moved = new float[pixels.length];
    int width = shape.width();
    for (int start = 0; start < pixels.length; start += shape.pixels()) {
      int down = (int) random.below(2 * MOST_SHIFT + 1) - MOST_SHIFT;
      int across = (int) random.below(2 * MOST_SHIFT + 1) - MOST_SHIFT;
      boolean mirrored = random.below(2) == 1;
      for (int line = 0; line < shape.channels() * shape.height(); line++) {
        int fromY = line % shape.height() + down;
        for (int x = 0; x < width && fromY >= 0 && fromY < shape.height(); x++) {
          int fromX = (mirrored ? width - 1 - x : x) + across;
          if (fromX >= 0 && fromX < width) {
            moved[start + line * width + x] = pixels[start + (line + down) * width + fromX];
          }
        }
      }
    }
    return moved;
  }
}
