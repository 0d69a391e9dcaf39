package ballast.jobs.results;

import ballast.common.settings.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one check in one cell.
 *
 * @param value the statistic, or null if the metric is missing
 * @param message the check, the cell and the outcome in words
 */
@Internal
public record Verdict(
    String cell,
    String metric,
    String statistic,
    @Nullable Double value,
    boolean passed,
    String message) {}
