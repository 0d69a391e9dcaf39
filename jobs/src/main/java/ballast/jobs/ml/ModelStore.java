package ballast.jobs.ml;

import ballast.common.settings.BadInputException;
import ballast.jobs.fit.FittedModel;
import ballast.jobs.fit.ModelFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.SparkSession;

/**
 * Saves a model as Spark's metadata beside {@code model.json}. Spark's reader and writer are
 * internal to it.
 */
final class ModelStore {
  private ModelStore() {}

  private static FileSystem filesOf(Path path, SparkSession spark) throws IOException {
    return path.getFileSystem(spark.sparkContext().hadoopConfiguration());
  }

  static final class Writer extends MLWriter {
    private final BallastModel<?> model;

    Writer(BallastModel<?> model) {
      this.model = model;
    }

    @Override
    public void saveImpl(String folder) {
      Path file = new Path(folder, ModelFile.NAME);
      try {
        new DefaultParamsWriter(model).session(sparkSession()).save(folder);
        try (OutputStream out = filesOf(file, sparkSession()).create(file)) {
          out.write(ModelFile.write(model.fitted()));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  static final class Reader<M extends BallastModel<M>> extends MLReader<M> {
    private final Supplier<M> blank;
    private final boolean classifies;

    Reader(Supplier<M> blank, boolean classifies) {
      this.blank = blank;
      this.classifies = classifies;
    }

    @Override
    public M load(String folder) {
      Path file = new Path(folder, ModelFile.NAME);
      try (InputStream in = filesOf(file, sparkSession()).open(file)) {
        FittedModel fitted = ModelFile.read(in.readAllBytes(), file.toString());
        if (fitted.classes() > 0 != classifies) {
          throw new BadInputException(
              folder
                  + " holds a "
                  + (classifies ? "Regression" : "Classification")
                  + "Model; load it as one");
        }
        boolean isStage = filesOf(file, sparkSession()).exists(new Path(folder, "metadata"));
        return (isStage
                ? new DefaultParamsReader<M>().session(sparkSession()).load(folder)
                : blank.get())
            .holding(fitted);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
