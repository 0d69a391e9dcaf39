package ballast.jobs.input;

import ballast.common.settings.Internal;
import ballast.jobs.io.Messages;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts rows, and what was remarked of them, by column. */
@Internal
public class RemarkTally implements RowVisitor {
  /** How often one thing was remarked of one column, and where first. */
  public record Finding(String column, Remark remark, long count, String first) {}

  private final Map<List<?>, Finding> findings = new LinkedHashMap<>();
  private long rows;

  @Override
  public void add(int index, double value) {}

  @Override
  public void endRow(double label, List<String> kept) {
    rows++;
  }

  @Override
  public final void remark(String column, Remark remark, Object place) {
    findings.compute(
        List.of(column, remark),
        (key, before) ->
            new Finding(
                column,
                remark,
                before == null ? 1 : before.count() + 1,
                before == null ? place.toString() : before.first()));
  }

  public final long rows() {
    return rows;
  }

  public final List<Finding> findings() {
    return List.copyOf(findings.values());
  }

  /** The values that had to be altered, in words. */
  public final List<String> alterations() {
    return findings.values().stream()
        .filter(finding -> finding.remark() == Remark.CLAMPED || finding.remark() == Remark.UNKNOWN)
        .map(
            finding ->
                Messages.count(finding.count(), "value")
                    + " of "
                    + Messages.quote(finding.column())
                    + " outside the schema: "
                    + (finding.remark() == Remark.CLAMPED
                        ? "a number is clamped"
                        : "a category is all zeros"))
        .toList();
  }
}
