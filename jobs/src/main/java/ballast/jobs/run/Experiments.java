package ballast.jobs.run;

import static java.util.Objects.requireNonNull;

import ballast.common.measure.Simulation;
import ballast.jobs.study.Cell;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** A study's cells by id, in a form that can be broadcast. */
final class Experiments implements Serializable {
  private static final long serialVersionUID = 1;

  private final Packed byCell;

  Experiments(Collection<Cell> cells) {
    byCell =
        new Packed(
            new HashMap<>(cells.stream().collect(Collectors.toMap(Cell::id, Cell::simulation))));
  }

  Simulation get(String cell) throws IOException, ClassNotFoundException {
    return (Simulation) requireNonNull(((Map<?, ?>) byCell.value()).get(cell));
  }
}
