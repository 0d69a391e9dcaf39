package ballast.jobs.vision;

import ballast.common.settings.Internal;
import ballast.jobs.input.Inputs;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Source;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The image datasets of one study. Each is read once, however many cells use it. */
@Internal
public final class ImageFolders {
  private final Inputs inputs;
  private final Map<List<?>, Optional<ImageSet>> loaded = new HashMap<>();

  public ImageFolders(Inputs inputs) {
    this.inputs = inputs;
  }

  /** Nothing if the folder is absent, since a study can be planned without its data. */
  public Optional<ImageSet> of(ImageData data) {
    return loaded.computeIfAbsent(List.of(data.format(), data.path()), unused -> load(data));
  }

  private Optional<ImageSet> load(ImageData data) {
    Source folder = inputs.locate(data.path());
    try {
      if (!folder.exists()) {
        inputs.note(
            "there is no folder " + folder + ", so the plan assumes that format's usual images");
        return Optional.empty();
      }
      List<Source> files = data.format().files(folder);
      ImageSet images = data.format().read(files);
      inputs.register(data.path(), files, images.bytes());
      return Optional.of(images);
    } catch (IOException e) {
      throw Messages.unreadable(folder, e);
    }
  }
}
