package ballast.jobs.fit;

import ballast.common.settings.Internal;
import ballast.jobs.input.TableInput;
import ballast.jobs.io.Location;
import ballast.jobs.io.Overwriting;
import ballast.jobs.results.Column;
import ballast.jobs.results.CsvTable;
import ballast.jobs.results.RowWriter;
import ballast.jobs.results.TableWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a table's own columns with a model's predictions after them. */
@Internal
public final class Predictions extends Scorer {
  private final List<Column> columns;
  private final RowWriter out;

  private Predictions(FittedModel model, List<Column> columns, RowWriter out) {
    super(model);
    this.columns = columns;
    this.out = out;
  }

  /** As Parquet if the file's name ends so, and otherwise as CSV. */
  public static void write(FittedModel model, TableInput input, Location file) throws IOException {
    List<Column> columns = new ArrayList<>();
    input
        .keptColumns()
        .forEach(kept -> add(columns, kept.getKey(), Column.Type.of(kept.getValue())));
    add(columns, "prediction", model.classes() == 0 ? Column.Type.DOUBLE : Column.Type.STRING);
    if (model.classes() == 2) {
      add(columns, model.hasProbabilities() ? "probability" : "score", Column.Type.DOUBLE);
    } else {
      model
          .encoding()
          .labels()
          .classes()
          .forEach(name -> add(columns, "probability_" + name, Column.Type.DOUBLE));
    }
    boolean isParquet = file.name().toLowerCase(Locale.ROOT).endsWith(".parquet");
    Overwriting.write(
        file,
        place -> {
          try (RowWriter out =
              isParquet ? new TableWriter(place, columns) : new CsvTable(place, columns)) {
            input.read(new Predictions(model, columns, out));
            out.finish();
          }
        });
  }

  /** A name that is taken, in any case, gets a number. */
  private static void add(List<Column> columns, String wanted, Column.Type type) {
    Set<String> taken =
        columns.stream()
            .map(column -> column.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    String name = wanted.isEmpty() ? "column_" + (columns.size() + 1) : wanted;
    for (int copy = 2; taken.contains(name.toLowerCase(Locale.ROOT)); copy++) {
      name = wanted + "_" + copy;
    }
    columns.add(new Column(name, type));
  }

  @Override
  void scored(double[] scores, double label, List<String> kept) {
    List<@Nullable Object> row = new ArrayList<>();
    kept.forEach(cell -> row.add(columns.get(row.size()).type().parse(cell)));
    if (model.classes() == 0) {
      row.add(scores[0]);
    } else {
      row.add(model.encoding().labels().classes().get((int) model.predict(scores)));
      Arrays.stream(model.hasProbabilities() ? model.probabilities(scores) : model.logits(scores))
          .skip(model.classes() == 2 ? 1 : 0)
          .forEach(row::add);
    }
    try {
      out.write(row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
