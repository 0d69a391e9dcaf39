package ballast.jobs.study;

import ballast.common.attack.Attack;
import ballast.common.audit.Audit;
import ballast.common.audit.AuditDesign;
import ballast.common.data.HardInstance;
import ballast.common.data.Population;
import ballast.common.geometry.Constraint;
import ballast.common.geometry.Unconstrained;
import ballast.common.loss.HardLoss;
import ballast.common.loss.Loss;
import ballast.common.measure.Experiment;
import ballast.common.measure.Metric;
import ballast.common.measure.NeighbourSearch;
import ballast.common.measure.Simulation;
import ballast.common.model.Model;
import ballast.common.objective.Injection;
import ballast.common.objective.Objective;
import ballast.common.objective.Penalty;
import ballast.common.optim.Algorithm;
import ballast.common.optim.Problem;
import ballast.common.optim.Schedule;
import ballast.common.privacy.Budget;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Settings;
import ballast.jobs.input.TableSpec;
import ballast.jobs.input.Tables;
import ballast.jobs.vision.ImageFolders;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Assembles the experiment at each point of a grid. */
record CellBuilder(
    Job job,
    long replicas,
    Tables tables,
    ImageFolders images,
    Checkpoints checkpoints,
    Set<Metric> requested) {
  Cell build(PointSettings settings) {
    Map<String, Object> values = settings.values();
    try {
      Simulation simulation = simulation(settings, new Settings(values).getInt(Grid.NEIGHBOURS));
      return new Cell(
          settings.id(),
          values,
          simulation,
          simulation instanceof Audit audit ? audit.terms().blocks() : replicas);
    } catch (BadInputException e) {
      throw e.key()
          .flatMap(settings::source)
          .map(node -> node.error(String.valueOf(e.getMessage())))
          .orElse(e);
    }
  }

  private Simulation simulation(PointSettings settings, int neighbours) {
    if (DeepCells.applies(settings)) {
      return DeepCells.build(settings, job, neighbours, checkpoints, images);
    }
    Loss loss = settings.require(Section.LOSS, Loss.class);
    Object data = settings.require(Section.DATA, Object.class);
    Population population =
        data instanceof TableSpec table
            ? tables.population(table, loss.classifies())
            : (Population) data;
    if (loss instanceof HardLoss != population instanceof HardInstance) {
      throw BadInputException.about(
          "loss.kind",
          "the data and the loss adversarial-hard go together; name it for both, or for neither");
    }
    Attack attack = settings.require(Section.ATTACK, Attack.class);
    Optional<AuditDesign> audit = settings.build(Section.AUDIT).map(AuditDesign.class::cast);
    Objective objective =
        new Objective(
            audit.map(design -> design.shape(population.shape())).orElse(population.shape()),
            settings.require(Section.MODEL, Model.class),
            loss,
            attack,
            settings.require(Section.INJECTION, Injection.class),
            settings.require(Section.PENALTY, Penalty.class));
    Problem problem =
        new Problem(
            objective,
            settings.require(Section.CONSTRAINT, Constraint.class),
            audit.map(design -> design.rowNorm(population)).orElse(population.rowNorm()),
            population.largestEntry(),
            settings.build(Section.PRIVACY).map(Budget.class::cast).orElse(null));
    if (settings.require(Section.ALGORITHM, Object.class) instanceof SavedPipeline pipeline) {
      requirePlain(problem, neighbours, settings);
      return new PipelineExperiment(
          pipeline.address(tables),
          population,
          data instanceof TableSpec table ? tables.encoding(table, loss.classifies()) : null,
          loss.classifies(),
          neighbours);
    }
    Schedule schedule = settings.require(Section.ALGORITHM, Algorithm.class).plan(problem);
    if (audit.isPresent()) {
      objective.requireCompatible();
      return audit.get().against(population, problem, schedule);
    }
    Attack evaluation =
        settings
            .build(Section.EVALUATION_ATTACK)
            .map(Attack.class::cast)
            .orElseGet(objective::strongestAttack);
    return new Experiment(
        population,
        problem,
        schedule,
        new Experiment.Design(
            evaluation,
            neighbours,
            checkpoints.within(schedule.workload().steps()),
            requested,
            job == Job.EXCESS_RISK,
            settings.build(Section.SEARCH).map(NeighbourSearch.class::cast).orElse(null)));
  }

  /** A pipeline is fitted as it is, so whatever else would change the training must be absent. */
  private void requirePlain(Problem problem, int neighbours, PointSettings settings) {
    Objective objective = problem.objective();
    boolean isPlain =
        objective.attack().threat().radius() == 0
            && objective.injection().equals(Injection.NONE)
            && objective.penalty().equals(Penalty.NONE)
            && problem.constraint() instanceof Unconstrained
            && settings.build(Section.SEARCH).isEmpty()
            && settings.build(Section.EVALUATION_ATTACK).isEmpty()
            && checkpoints.within(Long.MAX_VALUE / 20_000).isEmpty();
    if (job != Job.STABILITY || neighbours == 0 || !isPlain) {
      throw BadInputException.about(
          "algorithm.kind",
          "a pipeline needs job: stability with at least one neighbour, and takes no attack,"
              + " injection, penalty, constraint, search or checkpoints; remove those");
    }
  }
}
