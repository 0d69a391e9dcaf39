package ballast.jobs.vision;

import ballast.common.settings.Internal;
import java.io.Serializable;
import java.util.stream.IntStream;

/** Labelled images, a byte to a pixel, each one channel after another and row by row. */
@Internal
public final class Images implements Serializable {
  private static final long serialVersionUID = 1;

  /** The size of one image. */
  public record Shape(int channels, int height, int width) implements Serializable {
    public int pixels() {
      return channels * height * width;
    }
  }

  private final Shape shape;
  private final byte[] pixels;
  private final byte[] labels;

  public Images(Shape shape, byte[] pixels, byte[] labels) {
    this.shape = shape;
    this.pixels = pixels;
    this.labels = labels;
  }

  public Shape shape() {
    return shape;
  }

  public int size() {
    return labels.length;
  }

  public int label(int image) {
    return Byte.toUnsignedInt(labels[image]);
  }

  /** One more than the largest label. */
  int classes() {
    return 1 + IntStream.range(0, size()).map(this::label).max().orElse(0);
  }

  /** Writes an image's pixels, scaled to [0, 1]. */
  public void copyTo(int image, float[] out, int offset) {
    for (int p = 0; p < shape.pixels(); p++) {
      out[offset + p] = Byte.toUnsignedInt(pixels[image * shape.pixels() + p]) / 255f;
    }
  }
}
