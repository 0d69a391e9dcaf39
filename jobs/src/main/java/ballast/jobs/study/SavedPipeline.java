package ballast.jobs.study;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.common.settings.BadInputException;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import ballast.jobs.input.Tables;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Source;
import java.io.IOException;
import java.util.List;

/** A study's algorithm that is a user's own MLlib pipeline, saved before it was fitted. */
record SavedPipeline(String path) {
  private static final Key<String> PATH = Key.text("path");

  static final Kind<SavedPipeline> KIND =
      new Kind<>(
          SavedPipeline.class,
          "pipeline",
          List.of(PATH),
          settings -> new SavedPipeline(settings.get(PATH)));

  /** Where Spark will find it. Only its metadata is read here, so that planning needs no Spark. */
  String address(Tables tables) {
    Source folder = tables.inputs().folder(path);
    try {
      for (Source part : folder.isFolder() ? folder.children() : List.<Source>of()) {
        for (Source file : part.name().equals("metadata") ? part.files() : List.<Source>of()) {
          if (new String(file.bytes(), UTF_8).contains("\"org.apache.spark.ml.Pipeline\"")) {
            return folder.address();
          }
        }
      }
    } catch (IOException e) {
      throw Messages.unreadable(folder, e);
    }
    throw BadInputException.about(
        "algorithm.path",
        folder
            + " holds no MLlib Pipeline; save one there with pipeline.save(...), before fitting it,"
            + " since it is fitted again for each dataset");
  }
}
