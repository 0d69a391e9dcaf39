package ballast.common.measure;

import ballast.common.attack.Attack;
import ballast.common.data.DataShape;
import ballast.common.data.DenseExamples;
import ballast.common.data.Population;
import ballast.common.loss.LinearLoss;
import ballast.common.objective.Objective;
import ballast.common.objective.Penalty;
import ballast.common.objective.Workers;
import ballast.common.optim.Problem;
import ballast.common.optim.Schedule;
import ballast.common.optim.Workload;
import ballast.common.random.Streams;
import ballast.common.settings.BadInputException;
import java.io.Serializable;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** One cell of a study. A replica's result is a pure function of the cell, its index and a seed. */
public final class Experiment implements Simulation {
  private static final long serialVersionUID = 1;

  /**
   * What to measure.
   *
   * @param evaluation the attack under which losses and risks are taken
   * @param checkpoints ascending steps at which to measure as well as at the end
   * @param requested metrics to compute even though they cost more than the training
   * @param streamed whether a large dataset is generated again at each pass, and not stored
   */
  public record Design(
      Attack evaluation,
      int neighbours,
      List<Long> checkpoints,
      Set<Metric> requested,
      boolean streamed)
      implements Serializable {
    public Design {
      checkpoints = List.copyOf(checkpoints);
      requested = Set.copyOf(requested);
    }
  }

  /** A streamed dataset of at most this many numbers is stored all the same, as that is faster. */
  private static final double STORED_VALUES = 1 << 23;

  final Population population;
  final Problem problem;
  final Schedule schedule;
  final Design design;
  final Objective evaluation;
  final @Nullable KnownRisk exactRisk;
  private final Set<Metric> metrics;

  /** Found by the first replica that needs it, so that planning a large grid stays quick. */
  private transient volatile @Nullable Double bestExactRisk;

  public Experiment(Population population, Problem problem, Schedule schedule, Design design) {
    this.population = population;
    this.problem = problem;
    this.schedule = schedule;
    this.design = design;
    this.evaluation = problem.objective().evaluatedUnder(design.evaluation());
    problem.objective().requireCompatible();
    evaluation.requireCompatible();
    this.exactRisk = KnownRisk.of(population, evaluation).orElse(null);
    if (evaluation.loss() instanceof LinearLoss
        && Double.isInfinite(problem.constraint().radius())) {
      throw BadInputException.about(
          "loss.kind",
          "the linear loss has no least value; add constraint: {kind: l2-ball, radius: 1}");
    }
    if (!schedule.fitsAModel()) {
      throw BadInputException.about(
          "algorithm.kind",
          "this mechanism fits no model, so it has no risk to measure; set job: audit");
    }
    if (schedule.hidesIterates() && !design.checkpoints().isEmpty()) {
      throw BadInputException.about(
          "algorithm.kind",
          "this algorithm's guarantee covers its final output only; remove checkpoints, or use"
              + " algorithm.kind dp-sgd or noisy-gd");
    }
    this.metrics = chooseMetrics();
  }

  private Set<Metric> chooseMetrics() {
    Set<Metric> chosen =
        EnumSet.of(
            Metric.TRAIN_RISK,
            Metric.POPULATION_RISK,
            Metric.GENERALIZATION_GAP,
            Metric.GRADIENT_EVALUATIONS);
    if (design.neighbours() > 0) {
      chosen.addAll(List.of(Metric.ARGUMENT_DISTANCE, Metric.LOSS_DISTANCE));
    }
    if (exactRisk != null && exactRisk.knowsMinimiser(problem.constraint())) {
      chosen.add(Metric.EXCESS_RISK);
    } else if (exactRisk != null && design.requested().contains(Metric.EXCESS_RISK)) {
      throw BadInputException.about(
          "data.truth",
          "the best point of an lp-ball is not known for this truth; use data.truth flat or spike,"
              + " or remove excess_risk from metrics");
    }
    if (hasClosedEmpiricalOptimum()) {
      chosen.add(Metric.OPTIMIZATION_ERROR);
    }
    if (schedule.guarantee().isPresent()) {
      chosen.add(Metric.EPSILON);
    }
    for (Metric metric : List.of(Metric.OPTIMIZATION_ERROR, Metric.EXCESS_RISK)) {
      if (design.requested().contains(metric) && chosen.add(metric)) {
        requireSolvable(metric);
      }
    }
    return chosen;
  }

  boolean hasClosedEmpiricalOptimum() {
    return exactRisk instanceof SignRisk && evaluation.penalty().equals(Penalty.NONE);
  }

  boolean readsSparseRows() {
    return schedule.demands().readsSparseRows() && population.sparseEntries().isPresent();
  }

  boolean storesRows() {
    DataShape shape = population.shape();
    return schedule.workload().access() != Workload.Access.ONE_PASS
        && !readsSparseRows()
        && !(design.streamed() && (double) shape.rows() * (shape.dimension() + 6) > STORED_VALUES);
  }

  private void requireSolvable(Metric metric) {
    if (!evaluation.hasMarginPath()
        || evaluation.loss() instanceof LinearLoss
        || evaluation.parameterCount() > EmpiricalOptimum.MOST_PARAMETERS) {
      throw BadInputException.about(
          "metrics",
          metric.column()
              + " needs the true minimiser, which is found only for a linear model of at most "
              + EmpiricalOptimum.MOST_PARAMETERS
              + " parameters evaluated under the exact attack; remove it from metrics");
    }
  }

  /** The metrics that every replica reports unless it diverges. */
  @Override
  public Set<Metric> metrics() {
    return Collections.unmodifiableSet(metrics);
  }

  @Override
  public List<Long> checkpoints() {
    return design.checkpoints();
  }

  @Override
  public long rows() {
    return problem.rows();
  }

  @Override
  public Schedule schedule() {
    return schedule;
  }

  @Override
  public Map<Metric, Double> rates() {
    return known(
        Map.of(
            Metric.EXCESS_RISK,
            schedule.theory().rate(),
            Metric.GRADIENT_EVALUATIONS,
            schedule.workload().gradients()));
  }

  @Override
  public Map<Metric, Double> bounds() {
    return known(Map.of(Metric.EXCESS_RISK, schedule.theory().bound()));
  }

  /** Theory speaks of the risk that was trained on, and of no other. */
  private Map<Metric, Double> known(Map<Metric, Double> values) {
    boolean sameRisk = design.evaluation().threat().equals(problem.objective().attack().threat());
    Map<Metric, Double> kept = new EnumMap<>(values);
    kept.entrySet()
        .removeIf(
            entry ->
                !(entry.getValue() > 0) || (entry.getKey() == Metric.EXCESS_RISK && !sameRisk));
    return kept;
  }

  @Override
  public Cost cost() {
    return Cost.of(this);
  }

  /** Runs replicas by index, on one thread. */
  public LongFunction<ReplicaResult> replicas(long seed) {
    return replicas(seed, Workers.LOCAL);
  }

  /** The same, with large batches summed elsewhere. */
  public LongFunction<ReplicaResult> replicas(long seed, Workers workers) {
    DenseExamples.Store store = new DenseExamples.Store();
    return replica -> new Replica(this, new Streams(seed, replica), store).measure(workers);
  }

  double bestRisk(KnownRisk risk) {
    Double known = bestExactRisk;
    if (known == null) {
      known = risk.at(risk.minimiser(problem.constraint()));
      bestExactRisk = known;
    }
    return known;
  }
}
