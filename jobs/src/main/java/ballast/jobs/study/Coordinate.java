package ballast.jobs.study;

import ballast.common.settings.Internal;
import ballast.jobs.io.Node;
import java.util.List;

/**
 * A cell's place along one axis of the grid.
 *
 * @param axis a setting's path, a section's name, or {@code cases}
 * @param level the value as the study spells it
 * @param firstLevel the level that contrasts along this axis are taken against
 */
@Internal
public record Coordinate(String axis, String level, String firstLevel) {
  /** The coordinate of an item, or none if it does not stand in a list. */
  static List<Coordinate> of(String axis, Node list, Node item) {
    return list instanceof Node.Sequence
        ? List.of(new Coordinate(axis, spell(item), spell(list.items().get(0))))
        : List.of();
  }

  private static String spell(Node node) {
    return node instanceof Node.Scalar scalar && !node.isNull()
        ? scalar.text()
        : node.inline(false).replaceFirst("^\\{(kind: )?(.+)}$", "$2");
  }
}
