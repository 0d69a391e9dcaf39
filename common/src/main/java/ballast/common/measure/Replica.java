package ballast.common.measure;

import ballast.common.data.DenseExamples;
import ballast.common.data.Examples;
import ballast.common.data.Population;
import ballast.common.data.Replacement;
import ballast.common.geometry.Norms;
import ballast.common.measure.ReplicaResult.Pair;
import ballast.common.objective.Objective;
import ballast.common.objective.Penalty;
import ballast.common.objective.Risk;
import ballast.common.objective.Workers;
import ballast.common.optim.Fit;
import ballast.common.optim.Iterate;
import ballast.common.optim.Training;
import ballast.common.random.SeededNoise;
import ballast.common.random.Streams;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Trains one replica and its neighbours, and measures them. */
final class Replica {
  /** A run has diverged once its risk is this many times what it was at the start, or than 1. */
  private static final double DIVERGENCE = 1e6;

  /** A few rows are enough to see a risk of that size. */
  private static final long DIVERGENCE_ROWS = 256;

  private final Experiment experiment;
  private final Streams streams;
  private final Population.Sample sample;
  private final Examples training;
  private final List<Replacement> replacements;
  private final @Nullable KnownRisk empiricalRisk;
  private final double divergentRisk;
  private final double bestObjective;
  private final double bestRisk;

  Replica(Experiment experiment, Streams streams, DenseExamples.Store store) {
    this.experiment = experiment;
    this.streams = streams;
    sample = experiment.population.sample(streams);
    training = experiment.storesRows() ? store.hold(sample.training()) : sample.training();
    empiricalRisk = experiment.exactRisk instanceof SignRisk signs ? signs.on(training) : null;
    replacements =
        IntStream.range(0, experiment.design.neighbours()).mapToObj(sample::replacement).toList();
    divergentRisk = DIVERGENCE * Math.max(1, probeRisk(experiment.evaluation.start(streams)));
    bestObjective = wants(Metric.OPTIMIZATION_ERROR) ? bestEmpiricalObjective() : Double.NaN;
    bestRisk = wants(Metric.EXCESS_RISK) ? bestPopulationRisk() : Double.NaN;
  }

  ReplicaResult measure(Workers workers) {
    List<Fit> fits =
        experiment.schedule.trainCoupled(
            new Training(
                training,
                streams,
                experiment.design.checkpoints(),
                () -> new SeededNoise(streams),
                workers),
            replacements);
    List<Reading> checkpoints = new ArrayList<>();
    for (int c = 0; c < fits.get(0).checkpoints().size(); c++) {
      int index = c;
      List<Iterate> iterates = fits.stream().map(fit -> fit.checkpoints().get(index)).toList();
      checkpoints.add(read(iterates, pairs(iterates)));
    }
    List<Iterate> outputs = fits.stream().map(Fit::output).toList();
    List<Pair> pairs = pairs(outputs);
    Reading output = read(outputs, pairs);
    if (output.diverged()) {
      pairs =
          pairs.stream().map(pair -> new Pair(pair.replacedRow(), Double.NaN, Double.NaN)).toList();
    }
    return new ReplicaResult(output, pairs, checkpoints);
  }

  private List<Pair> pairs(List<Iterate> iterates) {
    double[] base = iterates.get(0).theta();
    List<Pair> pairs = new ArrayList<>();
    for (int k = 0; k < replacements.size(); k++) {
      double[] other = iterates.get(k + 1).theta();
      long row = replacements.get(k).row();
      double lossChange = risk(base).onRow(training, row) - risk(other).onRow(training, row);
      pairs.add(new Pair(row, Norms.distance(base, other), Math.abs(lossChange)));
    }
    return pairs;
  }

  private Reading read(List<Iterate> iterates, List<Pair> pairs) {
    if (iterates.stream().map(Iterate::theta).anyMatch(this::hasDiverged)) {
      return Reading.DIVERGED;
    }
    double[] theta = iterates.get(0).theta();
    double trainRisk = empiricalRisk != null ? empiricalRisk.at(theta) : risk(theta).on(training);
    double populationRisk =
        experiment.exactRisk != null
            ? experiment.exactRisk.at(theta)
            : risk(theta).on(sample.test());
    Map<Metric, Double> values = new EnumMap<>(Metric.class);
    values.put(Metric.ARGUMENT_DISTANCE, mean(pairs, Pair::argumentDistance));
    values.put(Metric.LOSS_DISTANCE, mean(pairs, Pair::lossDistance));
    values.put(Metric.TRAIN_RISK, trainRisk);
    values.put(Metric.POPULATION_RISK, populationRisk);
    values.put(Metric.GENERALIZATION_GAP, populationRisk - trainRisk);
    values.put(
        Metric.OPTIMIZATION_ERROR,
        trainRisk + experiment.evaluation.penaltyAt(theta) - bestObjective);
    values.put(Metric.EXCESS_RISK, populationRisk - bestRisk);
    values.put(Metric.GRADIENT_EVALUATIONS, (double) iterates.get(0).gradients());
    experiment
        .schedule
        .guarantee()
        .ifPresent(guarantee -> values.put(Metric.EPSILON, guarantee.epsilon()));
    values.keySet().retainAll(experiment.metrics());
    return values.values().stream().allMatch(Double::isFinite)
        ? new Reading(false, values)
        : Reading.DIVERGED;
  }

  private boolean hasDiverged(double[] theta) {
    return !Double.isFinite(Norms.l2(theta, theta.length)) || !(probeRisk(theta) <= divergentRisk);
  }

  private double probeRisk(double[] theta) {
    return risk(theta).mean(training, 0, Math.min(training.size(), DIVERGENCE_ROWS));
  }

  private double bestEmpiricalObjective() {
    return empiricalRisk != null && experiment.hasClosedEmpiricalOptimum()
        ? empiricalRisk.at(empiricalRisk.minimiser(experiment.problem.constraint()))
        : minimum(experiment.evaluation, training);
  }

  private double bestPopulationRisk() {
    if (experiment.exactRisk != null) {
      return experiment.bestRisk(experiment.exactRisk);
    }
    Objective of = experiment.evaluation;
    return minimum(
        new Objective(of.shape(), of.model(), of.loss(), of.attack(), of.injection(), Penalty.NONE),
        sample.test());
  }

  private double minimum(Objective objective, Examples examples) {
    return EmpiricalOptimum.of(objective, experiment.problem.constraint(), examples, streams);
  }

  private boolean wants(Metric metric) {
    return experiment.metrics().contains(metric);
  }

  private Risk risk(double[] theta) {
    return new Risk(experiment.evaluation, theta, streams, experiment.readsSparseRows());
  }

  private static double mean(List<Pair> pairs, ToDoubleFunction<Pair> distance) {
    double sum = 0;
    for (Pair pair : pairs) {
      sum += distance.applyAsDouble(pair);
    }
    return sum / pairs.size();
  }
}
