package ballast.jobs.input;

import ballast.common.settings.BadInputException;
import ballast.jobs.io.Messages;
import ballast.jobs.io.ParquetFile;
import ballast.jobs.io.Source;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/** The rows of one Parquet file, as text that spells each value exactly. */
record ParquetRows(ParquetFile file, MessageType schema) implements RowSource {
  static ParquetRows of(Source source) throws IOException {
    ParquetFile file = new ParquetFile(source);
    return new ParquetRows(file, file.schema());
  }

  @Override
  public List<String> names() {
    return schema.getFields().stream().map(field -> Cells.clean(field.getName())).toList();
  }

  @Override
  public void forEach(List<Integer> wanted, BiConsumer<String[], Place> visitor)
      throws IOException {
    List<Integer> distinct = wanted.stream().distinct().toList();
    int[] positions = wanted.stream().mapToInt(distinct::indexOf).toArray();
    List<Type> fields = distinct.stream().map(schema::getType).toList();
    fields.forEach(this::requireReadable);
    long[] rows = {0};
    file.forEach(
        new MessageType(schema.getName(), fields),
        group -> {
          String[] cells = new String[positions.length];
          Arrays.setAll(
              cells,
              c ->
                  group.getFieldRepetitionCount(positions[c]) == 0
                      ? ""
                      : text(group, positions[c], fields.get(positions[c])));
          visitor.accept(cells, new Place(file.source(), "row", ++rows[0]));
        });
  }

  @Override
  public Class<?> type(int column) {
    Type field = schema.getType(column);
    requireReadable(field);
    LogicalTypeAnnotation meaning = field.getLogicalTypeAnnotation();
    if (meaning != null
        && !(meaning instanceof IntLogicalTypeAnnotation whole && whole.isSigned())) {
      return String.class;
    }
    return switch (field.asPrimitiveType().getPrimitiveTypeName()) {
      case INT32, INT64 -> Long.class;
      case FLOAT, DOUBLE -> Double.class;
      case BOOLEAN -> Boolean.class;
      default -> String.class;
    };
  }

  private void requireReadable(Type field) {
    LogicalTypeAnnotation meaning = field.getLogicalTypeAnnotation();
    boolean flat =
        field.isPrimitive()
            && !field.isRepetition(Type.Repetition.REPEATED)
            && field.asPrimitiveType().getPrimitiveTypeName() != PrimitiveTypeName.INT96;
    boolean known =
        meaning == null
            || meaning instanceof StringLogicalTypeAnnotation
            || meaning instanceof EnumLogicalTypeAnnotation
            || meaning instanceof IntLogicalTypeAnnotation
            || meaning instanceof DecimalLogicalTypeAnnotation;
    if (!flat || !known) {
      throw new BadInputException(
          file.source()
              + ": column "
              + Messages.quote(field.getName())
              + " holds neither plain numbers nor text (it may hold dates, lists or vectors);"
              + " convert it to such columns, or add it to data.ignore");
    }
  }

  private static String text(Group group, int i, Type field) {
    PrimitiveTypeName stored = field.asPrimitiveType().getPrimitiveTypeName();
    LogicalTypeAnnotation meaning = field.getLogicalTypeAnnotation();
    if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      BigInteger digits =
          stored == PrimitiveTypeName.INT32 || stored == PrimitiveTypeName.INT64
              ? new BigInteger(group.getValueToString(i, 0))
              : new BigInteger(group.getBinary(i, 0).getBytes());
      return new BigDecimal(digits, decimal.getScale()).toString();
    }
    if (meaning instanceof IntLogicalTypeAnnotation whole && !whole.isSigned()) {
      return stored == PrimitiveTypeName.INT64
          ? Long.toUnsignedString(group.getLong(i, 0))
          : Integer.toUnsignedString(group.getInteger(i, 0));
    }
    return stored == PrimitiveTypeName.FLOAT
        ? Double.toString(group.getFloat(i, 0))
        : Cells.clean(group.getValueToString(i, 0));
  }
}
