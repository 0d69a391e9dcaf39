package ballast.jobs.vision;

import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * A wide residual network: a convolution, three groups of blocks, and a linear layer.
 *
 * @param parametricNoise whether each layer's weights get noise of a trained size in training
 */
@Internal
public record WideResNet(int depth, int width, Rectifier activation, boolean parametricNoise)
    implements Serializable {
  /** The activation, and the slope that the backward pass uses for it. */
  public enum Rectifier {
    RELU,
    SOFTPLUS_BACKWARD,
    SOFTPLUS
  }

  /** Twice batch norm, activation and a 3 × 3 convolution, plus the input. */
  public record Block(int in, int out, int stride) {
    /** Whether the input needs a 1 × 1 convolution to get the output's shape. */
    public boolean projects() {
      return in != out || stride != 1;
    }
  }

  /** What an array of parameters does. */
  public enum Role {
    CONVOLUTION,
    SCALE,
    SHIFT,
    LINEAR,
    BIAS
  }

  /** An array of parameters. Its first dimension is the layer's outputs. */
  public record Tensor(Role role, List<Integer> dimensions) {
    public int size() {
      return dimensions.stream().reduce(1, Math::multiplyExact);
    }
  }

  private static final int STEM_CHANNELS = 16;
  private static final Key<Long> DEPTH = Key.whole("depth", 10, 202);
  private static final Key<Long> WIDTH = Key.whole("width", 1, 10).orElse(1L);
  private static final Key<String> ACTIVATION =
      Key.choice("activation", Rectifier.values()).orElse("relu");
  private static final Key<Boolean> NOISE = Key.flag("parametric-noise").orElse(false);

  public static final Kind<WideResNet> KIND =
      new Kind<>(
          WideResNet.class,
          "wide-resnet",
          List.of(DEPTH, WIDTH, ACTIVATION, NOISE),
          settings ->
              new WideResNet(
                  settings.getInt(DEPTH),
                  settings.getInt(WIDTH),
                  settings.get(ACTIVATION, Rectifier.class),
                  settings.get(NOISE)));

  public WideResNet {
    if ((depth - 4) % 6 != 0) {
      throw BadInputException.about(
          "model.depth",
          "model.depth is "
              + depth
              + "; give 4 more than a multiple of 6, such as 10, 16, 28 or 34");
    }
  }

  public List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    int in = STEM_CHANNELS;
    for (int group = 0; group < 3; group++) {
      for (int b = 0; b < (depth - 4) / 6; b++) {
        int out = (STEM_CHANNELS << group) * width;
        blocks.add(new Block(in, out, group > 0 && b == 0 ? 2 : 1));
        in = out;
      }
    }
    return blocks;
  }

  /** In the order in which a forward pass uses them. */
  public List<Tensor> tensors(int channels, int classes) {
    List<Tensor> tensors = new ArrayList<>(List.of(convolution(channels, STEM_CHANNELS, 3)));
    for (Block block : blocks()) {
      tensors.addAll(normalisation(block.in()));
      tensors.add(convolution(block.in(), block.out(), 3));
      tensors.addAll(normalisation(block.out()));
      tensors.add(convolution(block.out(), block.out(), 3));
      if (block.projects()) {
        tensors.add(convolution(block.in(), block.out(), 1));
      }
    }
    int features = 4 * STEM_CHANNELS * width;
    tensors.addAll(normalisation(features));
    tensors.add(new Tensor(Role.LINEAR, List.of(classes, features)));
    tensors.add(new Tensor(Role.BIAS, List.of(classes)));
    return tensors;
  }

  private static Tensor convolution(int in, int out, int side) {
    return new Tensor(Role.CONVOLUTION, List.of(out, in, side, side));
  }

  private static List<Tensor> normalisation(int channels) {
    return List.of(
        new Tensor(Role.SCALE, List.of(channels)), new Tensor(Role.SHIFT, List.of(channels)));
  }

  /** The work of one image's forward pass. */
  record Effort(double multiplyAdds, double activations) {}

  Effort effort(Images.Shape image) {
    double area = (double) image.height() * image.width();
    double multiplyAdds = 9 * area * image.channels() * STEM_CHANNELS;
    double activations = 0;
    for (Block block : blocks()) {
      activations += area * block.in();
      area /= block.stride() * block.stride();
      activations += area * block.out();
      multiplyAdds +=
          area
              * block.out()
              * (9 * (block.in() + block.out()) + (block.projects() ? block.in() : 0));
    }
    return new Effort(multiplyAdds, activations + area * 4 * STEM_CHANNELS * width);
  }
}
