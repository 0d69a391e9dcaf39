package ballast.submit;

import ballast.jobs.ml.BallastClassifier;
import ballast.jobs.ml.SchemaEncoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Uses each part of Spark that Ballast needs, in one JVM. Its folder holds the study and a table.
 */
public final class VersionProbe {
  private VersionProbe() {}

  public static void main(String[] args) throws IOException {
    Main.main(new String[] {"run", "study.yaml", "--out", "out"});
    System.setProperty("spark.master", "local[2]");
    Main.main(
        new String[] {"train", "--data", "table.csv", "--label", "survived", "--model", "model"});
    Main.main(new String[] {"export", "--model", "model", "--out", "exported"});
    try (SparkSession spark =
        SparkSession.builder().config("spark.ui.enabled", false).getOrCreate()) {
      Dataset<Row> table = spark.read().option("header", true).csv("table.csv");
      PipelineStage[] stages = {
        new SchemaEncoder()
            .setPublicSchema(Files.readString(Path.of("schema.yaml")))
            .setLabelName("survived"),
        new BallastClassifier().setEpsilon(4).setDelta(1e-5)
      };
      new Pipeline().setStages(stages).fit(table).save("pipeline");
      for (String saved : List.of("pipeline", "exported")) {
        System.out.println(
            saved
                + " predicts "
                + PipelineModel.load(saved)
                    .transform(table)
                    .select("prediction")
                    .collectAsList()
                    .size());
      }
    }
  }
}
