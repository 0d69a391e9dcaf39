package ballast.jobs.results;

import ballast.common.settings.Internal;
import ballast.jobs.io.Location;
import java.io.IOException;

/**
 * Where a run goes, and what it leaves there besides its tables.
 *
 * @param runId tells this run's manifest from that of an earlier one
 * @param waits whether to wait for a live writer, and not to refuse
 */
@Internal
public record Destination(Location directory, String runId, boolean waits, Page page) {
  /** Writes the page for results that are about to be marked complete. */
  public interface Page {
    void write(Results results) throws IOException;
  }
}
