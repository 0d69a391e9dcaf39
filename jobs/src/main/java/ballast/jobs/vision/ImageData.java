package ballast.jobs.vision;

import ballast.common.settings.Internal;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import java.io.Serializable;
import java.util.List;

/**
 * A study's data that is a folder of images.
 *
 * @param rows how many training images each replica draws
 * @param testRows how many of the first test images are scored
 * @param augment whether training images are shifted and mirrored at random
 */
@Internal
public record ImageData(ImageFormat format, String path, int rows, int testRows, boolean augment)
    implements Serializable {
  private static final Key<String> PATH = Key.text("path");
  private static final Key<Long> ROWS = Key.whole("n", 1, 100_000_000);
  private static final Key<Long> TEST_ROWS = Key.whole("test-rows", 1, 100_000_000).orElse(10_000L);
  private static final Key<Boolean> AUGMENT = Key.flag("augment").orElse(false);

  public static final Kind<ImageData> CIFAR = kind("cifar-10", ImageFormat.CIFAR);
  public static final Kind<ImageData> IDX = kind("idx", ImageFormat.IDX);

  private static Kind<ImageData> kind(String name, ImageFormat format) {
    return new Kind<>(
        ImageData.class,
        name,
        List.of(PATH, ROWS, TEST_ROWS, AUGMENT),
        settings ->
            new ImageData(
                format,
                settings.get(PATH),
                settings.getInt(ROWS),
                settings.getInt(TEST_ROWS),
                settings.get(AUGMENT)));
  }
}
