package ballast.common.measure;

import ballast.common.data.Examples;
import ballast.common.data.Population;
import ballast.common.objective.Objective;
import ballast.common.objective.Penalty;
import ballast.common.objective.Risk;
import ballast.common.random.Streams;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One replica's risks, and the minimisers that split its excess risk into parts. */
final class Risks {
  private final Experiment experiment;
  private final Streams streams;
  private final Population.Sample sample;
  private final Examples training;
  private final @Nullable KnownRisk empiricalRisk;

  /** Each is found when it is first needed. */
  private @Nullable Optimum empiricalOptimum;

  private @Nullable Optimum populationOptimum;

  Risks(Experiment experiment, Streams streams, Population.Sample sample, Examples training) {
    this.experiment = experiment;
    this.streams = streams;
    this.sample = sample;
    this.training = training;
    empiricalRisk = experiment.exactRisk instanceof SignRisk signs ? signs.on(training) : null;
  }

  Risk at(double[] theta) {
    return new Risk(experiment.evaluation, theta, streams, experiment.readsSparseRows());
  }

  private double train(double[] theta) {
    return empiricalRisk != null ? empiricalRisk.at(theta) : at(theta).on(training);
  }

  /** Adds the risks at θ, and those of their differences that the experiment reports. */
  void read(double[] theta, Map<Metric, Double> values) {
    double train = train(theta);
    double population =
        experiment.exactRisk != null ? experiment.exactRisk.at(theta) : at(theta).on(sample.test());
    values.put(Metric.TRAIN_RISK, train);
    values.put(Metric.POPULATION_RISK, population);
    values.put(Metric.GENERALIZATION_GAP, population - train);
    values.put(Metric.SQUARED_GAP, (population - train) * (population - train));
    if (experiment.reports(Metric.OPTIMIZATION_ERROR)) {
      values.put(
          Metric.OPTIMIZATION_ERROR,
          train + experiment.evaluation.penaltyAt(theta) - empiricalOptimum().value);
    }
    if (experiment.reports(Metric.EXCESS_RISK)) {
      values.put(Metric.EXCESS_RISK, population - populationOptimum().value);
    }
    if (experiment.reports(Metric.MINIMIZER_GAP)) {
      values.put(Metric.MINIMIZER_GAP, empiricalOptimum().value - train(populationOptimum().point));
    }
    if (experiment.reports(Metric.SAMPLING_ERROR)) {
      values.put(
          Metric.SAMPLING_ERROR, train(populationOptimum().point) - populationOptimum().value);
    }
  }

  /** The mean absolute difference between two models' losses on fresh examples. */
  double testLossDistance(double[] theta, double[] other) {
    return at(theta).meanDistance(at(other), sample.test());
  }

  Optimum empiricalOptimum() {
    if (empiricalOptimum == null) {
      empiricalOptimum =
          empiricalRisk != null && experiment.hasClosedEmpiricalOptimum()
              ? empiricalRisk.optimum(experiment.problem.constraint())
              : EmpiricalOptimum.of(
                  experiment.evaluation, experiment.problem.constraint(), training, streams);
    }
    return empiricalOptimum;
  }

  private Optimum populationOptimum() {
    if (populationOptimum == null) {
      Objective of = experiment.evaluation;
      populationOptimum =
          experiment.exactRisk != null
              ? experiment.optimum(experiment.exactRisk)
              : EmpiricalOptimum.of(
                  new Objective(
                      of.shape(), of.model(), of.loss(), of.attack(), of.injection(), Penalty.NONE),
                  experiment.problem.constraint(),
                  sample.test(),
                  streams);
    }
    return populationOptimum;
  }
}
