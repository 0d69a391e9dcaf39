package ballast.jobs.study;

import static java.util.Objects.requireNonNull;

import ballast.common.attack.Attack;
import ballast.common.data.DataShape;
import ballast.common.geometry.Constraint;
import ballast.common.loss.LogisticLoss;
import ballast.common.loss.Loss;
import ballast.common.loss.MarginLoss;
import ballast.common.loss.SoftmaxLoss;
import ballast.common.loss.WeightedLoss;
import ballast.common.model.LinearModel;
import ballast.common.model.Model;
import ballast.common.model.SoftmaxModel;
import ballast.common.objective.Injection;
import ballast.common.objective.Objective;
import ballast.common.objective.Penalty;
import ballast.common.optim.Algorithm;
import ballast.common.optim.Problem;
import ballast.common.optim.QuasiNewton;
import ballast.common.optim.Schedule;
import ballast.common.privacy.Budget;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.jobs.input.TableSpec;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Node;
import ballast.jobs.io.Yaml;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** How one model is to be fitted, in a study's keys: everything but the rows. */
@Internal
public final class Recipe {
  private static final List<String> ROOTS =
      List.of(
          "data",
          "model",
          "loss",
          "attack",
          "algorithm",
          "privacy",
          "injection",
          "penalty",
          "constraint");
  private static final String ORIGIN = "the defaults";

  /**
   * What is public about the rows.
   *
   * @param classes 0 for regression
   * @param classWeights one for each class, or none
   */
  public record Layout(
      long rows,
      int dimension,
      int numeric,
      int classes,
      List<Double> classWeights,
      double rowNorm,
      double largestEntry) {}

  /** A fit with every number settled. The settings are by path. */
  public record Planned(
      Problem problem, Schedule schedule, String algorithm, Map<String, Object> settings) {}

  private final List<Assignment> changes;
  private final PointSettings given;

  /**
   * The changes are written as {@code path=value}. The loss {@code softmax} is another name for
   * {@code logistic}.
   */
  public Recipe(List<String> written) {
    changes =
        written.stream()
            .map(
                change ->
                    Assignment.parse(
                        change.replaceFirst("(?i)^(loss(\\.kind)?)=\"?softmax\"?$", "$1=logistic")))
            .toList();
    for (Assignment change : changes) {
      if (!ROOTS.contains(change.root())) {
        throw change
            .value()
            .error(
                "a fit has no key "
                    + Messages.quote(change.root())
                    + "; "
                    + Messages.suggest(change.root(), ROOTS));
      }
    }
    given = new PointSettings(point(1, 1, List.of()), Job.EXCESS_RISK);
  }

  private boolean sets(String root) {
    return changes.stream()
        .anyMatch(change -> change.root().equals(root) && !change.value().isNull());
  }

  private Grid.Point point(long rows, int dimension, List<String> defaults) {
    Node.Mapping base =
        Yaml.parse(
                "{data: {kind: "
                    + (sets("data") ? "file" : "zeros, d: " + dimension)
                    + ", n: "
                    + rows
                    + "}, model: {intercept: true}, loss: logistic, algorithm: "
                    + (sets("privacy") ? "dp-sgd" : "lbfgs")
                    + "}",
                ORIGIN)
            .asMapping(ORIGIN);
    List<Grid.Point> points =
        Grid.expand(
            base,
            Stream.concat(defaults.stream().map(Assignment::parse), changes.stream()).toList(),
            Job.EXCESS_RISK);
    if (points.size() > 1) {
      throw new BadInputException(
          "a fit takes one value for each key, not a list; compare values with a study or a"
              + " CrossValidator");
    }
    return points.get(0);
  }

  public boolean isPrivate() {
    return given.build(Section.PRIVACY).isPresent();
  }

  public Loss loss() {
    return part(given, Section.LOSS, Loss.class);
  }

  public boolean hasIntercept() {
    if (!(part(given, Section.MODEL, Model.class) instanceof LinearModel linear)
        || !(loss() instanceof MarginLoss)) {
      throw new BadInputException(
          "a saved model is linear, with a loss of its output such as logistic or squared; remove"
              + " model.kind, or change the loss");
    }
    return linear.intercept();
  }

  /** The table that its data section names. */
  public TableSpec table() {
    return part(given, Section.DATA, TableSpec.class);
  }

  public Planned plan(Layout layout) {
    String algorithm = requireNonNull(point(1, 1, List.of()).kinds().get(Section.ALGORITHM)).name();
    List<String> defaults =
        new ArrayList<>(sets("constraint") ? List.of() : FitDefaults.constraint(algorithm));
    if (layout.classes() > 2 && sets("attack")) {
      defaults.add("attack.kind=pgd");
    }
    if (algorithm.equals(QuasiNewton.KIND.name()) && layout.classes() > 0 && !sets("penalty")) {
      defaults.add(FitDefaults.LEAST_PENALTY);
    }
    Grid.Point point = point(layout.rows(), layout.dimension(), defaults);
    Set<String> paths = Set.copyOf(point.values().keySet());
    fill(point, paths, FitDefaults.schedule(algorithm, layout.rows(), paths));
    Planned planned = plan(point, algorithm, layout);
    if (List.of("dp-sgd", "noisy-gd").contains(algorithm)) {
      fill(
          point,
          paths,
          FitDefaults.steps(
              planned.schedule().facts(), planned.problem(), paths.contains("algorithm.clip")));
      planned = plan(point, algorithm, layout);
    } else if (layout.classes() > 2 && isPrivate()) {
      throw new BadInputException(
          "a private fit of more than two classes takes algorithm.kind dp-sgd or noisy-gd; use one"
              + " of those");
    }
    if (isPrivate() && planned.schedule().guarantee().isEmpty()) {
      throw new BadInputException(
          algorithm
              + " is not private, so it cannot meet privacy.epsilon; use algorithm.kind dp-sgd, or"
              + " remove the budget");
    }
    return planned;
  }

  /** A key that the algorithm does not take is passed over later. */
  private static void fill(Grid.Point point, Set<String> given, Map<String, Object> algorithmKeys) {
    algorithmKeys.forEach(
        (key, value) -> {
          if (!given.contains("algorithm." + key)) {
            point
                .values()
                .put("algorithm." + key, new Node.Scalar(value.toString(), false, ORIGIN));
          }
        });
  }

  private Planned plan(Grid.Point point, String algorithm, Layout layout) {
    PointSettings settings = new PointSettings(point, Job.EXCESS_RISK);
    boolean isMulticlass = layout.classes() > 2;
    boolean intercept = hasIntercept();
    Objective objective =
        new Objective(
            new DataShape(
                layout.rows(), layout.dimension(), layout.numeric(), layout.classes() == 2),
            isMulticlass
                ? new SoftmaxModel(layout.classes(), intercept)
                : new LinearModel(intercept),
            weighted(layout),
            part(settings, Section.ATTACK, Attack.class),
            part(settings, Section.INJECTION, Injection.class),
            part(settings, Section.PENALTY, Penalty.class));
    objective.requireCompatible();
    Problem problem =
        new Problem(
            objective,
            part(settings, Section.CONSTRAINT, Constraint.class),
            layout.rowNorm(),
            layout.largestEntry(),
            settings.build(Section.PRIVACY).map(Budget.class::cast).orElse(null));
    Schedule schedule =
        settings.build(Section.ALGORITHM).orElseThrow() instanceof Algorithm chosen
            ? chosen.plan(problem)
            : null;
    if (schedule == null || !schedule.fitsAModel()) {
      throw new BadInputException(
          algorithm + " fits no model of Ballast's; choose another algorithm.kind");
    }
    Map<String, Object> values = settings.values();
    values.keySet().removeIf(path -> path.startsWith("data.") || !path.contains("."));
    return new Planned(problem, schedule, algorithm, values);
  }

  private Loss weighted(Layout layout) {
    List<Double> weights = layout.classWeights();
    if (!weights.isEmpty()
        && (weights.size() != layout.classes()
            || !weights.stream().allMatch(weight -> weight > 0 && Double.isFinite(weight)))) {
      throw new BadInputException(
          "class weights must be one number above 0 for each of the "
              + layout.classes()
              + " classes, in their order; correct or remove them");
    }
    if (layout.classes() > 2) {
      if (!(loss() instanceof LogisticLoss)) {
        throw new BadInputException(
            "the label has "
                + layout.classes()
                + " classes, which only loss.kind logistic takes; use that, or two classes");
      }
      return new SoftmaxLoss(
          weights.isEmpty() ? Collections.nCopies(layout.classes(), 1.0) : weights);
    }
    return weights.isEmpty()
        ? loss()
        : new WeightedLoss((MarginLoss) loss(), weights.get(0), weights.get(1));
  }

  private static <T> T part(PointSettings settings, Section section, Class<T> type) {
    Object built = settings.build(section).orElseThrow();
    if (!type.isInstance(built)) {
      throw new BadInputException("a fit cannot change " + section.key() + ".kind; remove it");
    }
    return type.cast(built);
  }
}
