package ballast.jobs.results;

import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.jobs.io.Location;
import ballast.jobs.io.Messages;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;

/** A complete result directory, opened for reading. */
@Internal
public record Results(Location directory, Manifest manifest) {
  static final String MANIFEST = "manifest.json";
  static final String WORK = "_work";

  public static Results open(Location directory) {
    try {
      Optional<Manifest> manifest = latestManifest(directory);
      if (manifest.isPresent() && manifest.get().isComplete()) {
        return new Results(directory, manifest.get());
      }
      throw new BadInputException(
          manifest.isPresent() || (directory.isFolder() && directory.child(WORK).exists())
              ? directory
                  + " is incomplete: its run is still going or was interrupted; wait for it, or run"
                  + " the study again with the same --out to resume"
              : directory
                  + " holds no Ballast results; give the folder that 'ballast run' wrote, by"
                  + " default results/NAME");
    } catch (IOException e) {
      throw Messages.unreadable(directory, e);
    }
  }

  /** A directory's manifest, complete or not. */
  public static Optional<Manifest> latestManifest(Location directory) throws IOException {
    return directory.isFolder() ? readManifest(directory.child(MANIFEST)) : Optional.empty();
  }

  /** Nothing if the file is absent, cut short or someone else's. */
  static Optional<Manifest> readManifest(Location file) throws IOException {
    if (!file.exists()) {
      return Optional.empty();
    }
    try {
      JsonNode json = Json.MAPPER.readTree(file.bytes());
      if (!json.path("product").asText().equals(Manifest.PRODUCT)) {
        return Optional.empty();
      }
      if (json.path("format_version").asInt() > Manifest.FORMAT_VERSION) {
        throw new BadInputException(
            file
                + " was written by a newer release, in format "
                + json.path("format_version")
                + "; upgrade Ballast");
      }
      boolean whole =
          Stream.of(
                  "state",
                  "name",
                  "study",
                  "inputs",
                  "checks",
                  "tables",
                  "measurement",
                  "settings",
                  "cells",
                  "grid")
              .allMatch(json::hasNonNull);
      return whole ? Optional.of(Json.MAPPER.treeToValue(json, Manifest.class)) : Optional.empty();
    } catch (JsonProcessingException damaged) {
      return Optional.empty();
    }
  }

  /** A table, once it is seen to be the one that the manifest describes. */
  public ResultTable table(String name) {
    if (!manifest.tables().contains(name)) {
      throw new BadInputException(
          directory
              + " has no table "
              + Messages.quote(name)
              + "; "
              + (name.equals(ResultTable.TRAJECTORIES)
                  ? "it needs a study with checkpoints"
                  : Messages.suggest(name, manifest.tables())));
    }
    ResultTable table = ResultTable.in(directory, name);
    Optional.ofNullable(manifest.checksums())
        .map(all -> all.get(name))
        .ifPresent(table::requireChecksum);
    return table;
  }
}
