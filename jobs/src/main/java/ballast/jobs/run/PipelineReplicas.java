package ballast.jobs.run;

import ballast.common.data.Examples;
import ballast.common.data.Population;
import ballast.common.data.Replacement;
import ballast.common.measure.Metric;
import ballast.common.measure.Reading;
import ballast.common.measure.ReplicaResult;
import ballast.common.random.Streams;
import ballast.common.settings.BadInputException;
import ballast.jobs.io.Messages;
import ballast.jobs.results.ReplicaCodec;
import ballast.jobs.results.Slice;
import ballast.jobs.study.PipelineExperiment;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs the replicas of a user's own pipeline. Each fit is an ordinary Spark job, started from here.
 */
record PipelineReplicas(JavaSparkContext context, Execution execution) {
  /**
   * A model's answer on one row.
   *
   * @param output the probability of the row's own class where there is one, and otherwise the
   *     prediction
   * @param loss 1 for a wrong class, or a squared error
   */
  private record Answer(double output, double loss) {}

  void run(List<Slice> slices) throws IOException {
    for (Slice slice : slices) {
      PipelineExperiment experiment =
          (PipelineExperiment) execution.cell(slice.cell()).simulation();
      SparkSession spark = SparkSession.builder().sparkContext(context.sc()).getOrCreate();
      for (long replica = slice.first(); replica < slice.first() + slice.count(); replica++) {
        execution.showProgress();
        Cluster.nameJobs(context, execution.study.name() + ", replica " + replica);
        long started = System.nanoTime();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
          ReplicaCodec.write(
              measure(spark, experiment, new Streams(execution.study.seed(), replica)),
              new DataOutputStream(bytes));
        } catch (IllegalArgumentException e) {
          throw new BadInputException(
              "the pipeline does not fit this data: "
                  + Messages.reason(e)
                  + "; it is given the columns 'features' and 'label', or if it builds its own"
                  + " features, the table's columns");
        } catch (Exception e) { // Spark throws its checked exceptions without declaring them.
          throw Cluster.failure(e);
        }
        execution.accept(
            Task.ofOne(slice.cell(), replica),
            new Task.Outcome(1, "mllib", "")
                .record(0, 1, bytes.toByteArray(), (System.nanoTime() - started) / 1e9));
        execution.commit();
      }
    }
  }

  private static ReplicaResult measure(
      SparkSession spark, PipelineExperiment experiment, Streams streams) {
    Pipeline pipeline = Pipeline.read().session(spark).load(experiment.address());
    PipelineFrames frames = new PipelineFrames(spark, pipeline, experiment);
    Population.Sample sample = experiment.population().sample(streams);
    Examples training = sample.training();
    int n = (int) training.size();
    Dataset<Row> fitted = frames.of(List.of(training));
    Dataset<Row> probes = frames.of(List.of(training, sample.test()));
    Function<Dataset<Row>, List<Answer>> answers =
        rows -> answers(pipeline.fit(rows), probes, experiment.classifies());
    List<Answer> base = answers.apply(fitted);
    Map<Metric, Double> values = new EnumMap<>(Metric.class);
    double trainRisk = base.stream().limit(n).mapToDouble(Answer::loss).average().orElseThrow();
    double testRisk = base.stream().skip(n).mapToDouble(Answer::loss).average().orElseThrow();
    values.putAll(
        Map.of(
            Metric.TRAIN_RISK,
            trainRisk,
            Metric.POPULATION_RISK,
            testRisk,
            Metric.GENERALIZATION_GAP,
            testRisk - trainRisk));
    values.put(Metric.PREDICTION_FLOOR, distance(base, answers.apply(fitted), n, Answer::output));
    List<ReplicaResult.Pair> pairs = new ArrayList<>();
    for (int k = 0; k < experiment.neighbours(); k++) {
      Replacement replacement = sample.replacement(k);
      List<Answer> other = answers.apply(frames.of(List.of(replacement.applyTo(training))));
      double lossChange =
          Math.abs(
              base.get((int) replacement.row()).loss() - other.get((int) replacement.row()).loss());
      pairs.add(new ReplicaResult.Pair(replacement.row(), Double.NaN, lossChange));
      values.merge(Metric.LOSS_DISTANCE, lossChange / experiment.neighbours(), Double::sum);
      values.merge(
          Metric.PREDICTION_DISTANCE,
          distance(base, other, n, Answer::output) / experiment.neighbours(),
          Double::sum);
      values.merge(
          Metric.PREDICTION_FLIPS,
          distance(base, other, n, Answer::loss) / experiment.neighbours(),
          Double::sum);
    }
    values.keySet().retainAll(experiment.metrics());
    return new ReplicaResult(
        values.values().stream().allMatch(Double::isFinite)
            ? new Reading(false, values, Map.of())
            : Reading.DIVERGED,
        pairs,
        List.of());
  }

  /** The mean absolute difference over the test rows, which follow the training rows. */
  private static double distance(
      List<Answer> one, List<Answer> other, int firstTestRow, ToDoubleFunction<Answer> part) {
    return IntStream.range(firstTestRow, one.size())
        .mapToDouble(
            i -> Math.abs(part.applyAsDouble(one.get(i)) - part.applyAsDouble(other.get(i))))
        .average()
        .orElseThrow();
  }

  /**
   * They go by the row's own class, since an indexer may number the classes differently in each
   * fit.
   */
  private static List<Answer> answers(
      PipelineModel model, Dataset<Row> probes, boolean classifies) {
    Function<String, Optional<String>> column =
        param -> PipelineFrames.columns(model.stages(), param).reduce((first, last) -> last);
    String prediction =
        column
            .apply("predictionCol")
            .orElseThrow(() -> new IllegalArgumentException("no stage makes a prediction"));
    Optional<String> probability =
        column.apply("probabilityCol").filter(name -> classifies && !name.isEmpty());
    List<Row> rows =
        model
            .transform(probes)
            .select(
                PipelineFrames.ROW,
                column.apply("labelCol").orElse("label"),
                prediction,
                probability.orElse(prediction))
            .collectAsList();
    if (rows.size() != probes.count()) {
      throw new IllegalArgumentException(
          "a stage drops rows, so use handleInvalid 'keep' in place of 'skip'");
    }
    return rows.stream()
        .sorted(Comparator.comparingInt(row -> row.getInt(0)))
        .map(
            row -> {
              double label = ((Number) row.get(1)).doubleValue();
              double error = ((Number) row.get(2)).doubleValue() - label;
              double loss = !classifies ? error * error : error == 0 ? 0 : 1;
              if (row.get(3) instanceof Vector chances) {
                return new Answer(label < chances.size() ? chances.apply((int) label) : 0, loss);
              }
              return new Answer(classifies ? loss : error, loss);
            })
        .toList();
  }
}
