package ballast.jobs.vision;

import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import java.io.Serializable;

/** The two parts of a folder of images. */
@Internal
public record ImageSet(Images training, Images test) implements Serializable {
  public ImageSet {
    if (!training.shape().equals(test.shape())) {
      throw BadInputException.about(
          "data.path", "the training and test images differ in size; take both from one dataset");
    }
  }

  int classes() {
    return Math.max(2, Math.max(training.classes(), test.classes()));
  }

  long bytes() {
    return ((long) training.size() + test.size()) * (training.shape().pixels() + 1);
  }
}
