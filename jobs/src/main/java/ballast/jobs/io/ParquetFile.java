package ballast.jobs.io;

import ballast.common.settings.Internal;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;

/** Reads one Parquet file without Spark. */
@Internal
public record ParquetFile(Source source) {
  public MessageType schema() throws IOException {
    try (ParquetFileReader reader = open()) {
      return reader.getFileMetaData().getSchema();
    }
  }

  /** Streams the rows, with the columns of {@code wanted}. */
  public void forEach(MessageType wanted, Consumer<Group> visitor) throws IOException {
    try (ParquetFileReader reader = open()) {
      reader.setRequestedSchema(wanted);
      for (PageReadStore pages = reader.readNextRowGroup();
          pages != null;
          pages = reader.readNextRowGroup()) {
        RecordReader<Group> rows =
            new ColumnIOFactory()
                .getColumnIO(wanted)
                .getRecordReader(pages, new GroupRecordConverter(wanted));
        for (long i = 0; i < pages.getRowCount(); i++) {
          visitor.accept(rows.read());
        }
      }
    }
  }

  private ParquetFileReader open() throws IOException {
    try {
      return ParquetFileReader.open(
          source.asParquet(),
          ParquetReadOptions.builder(new PlainParquetConfiguration())
              .usePageChecksumVerification(true)
              .build());
    } catch (RuntimeException e) {
      // The library reports a missing footer with a bare RuntimeException.
      throw new IOException("it is not a whole Parquet file", e);
    }
  }
}
