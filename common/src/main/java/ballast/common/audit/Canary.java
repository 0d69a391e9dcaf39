package ballast.common.audit;

import ballast.common.settings.Internal;

/**
 * The example in which two datasets differ: ± length along one feature, or under add-remove, +
 * length against an empty slot.
 *
 * @param row where it stands, or {@link #MANY} where each of many rows holds one
 */
@Internal
public record Canary(long row, double length) {
  public static final long MANY = -1;
}
