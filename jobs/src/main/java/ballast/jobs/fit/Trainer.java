package ballast.jobs.fit;

import ballast.common.data.Examples;
import ballast.common.loss.KinkedLoss;
import ballast.common.objective.ShardedExamples;
import ballast.common.objective.Workers;
import ballast.common.optim.FrankWolfe;
import ballast.common.optim.Localisation;
import ballast.common.optim.NoisyDescent;
import ballast.common.optim.QuasiNewton;
import ballast.common.optim.Schedule;
import ballast.common.optim.Training;
import ballast.common.optim.Workload;
import ballast.common.privacy.Adjacency;
import ballast.common.random.NoiseSource;
import ballast.common.random.SecureNoise;
import ballast.common.random.SeededNoise;
import ballast.common.random.Streams;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.jobs.input.Encoding;
import ballast.jobs.input.PrivacyUnit;
import ballast.jobs.io.Messages;
import ballast.jobs.study.Recipe;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/**
 * Fits one model with the code that studies and audits run.
 *
 * @param numeric how many leading features an attack may move
 * @param declaredRows the size to plan for under add-remove, in place of the count
 * @param insecureSeed makes the fit repeat itself, and voids its guarantee
 */
@Internal
public record Trainer(
    Recipe recipe,
    Encoding encoding,
    int numeric,
    List<Double> classWeights,
    OptionalLong declaredRows,
    OptionalLong insecureSeed) {
  /** Sending for a smaller batch than this would make a Spark job of almost nothing. */
  private static final double LEAST_REMOTE_BATCH = 256;

  public Trainer {
    int classes = encoding.labels().classes().size();
    if (recipe.loss().classifies() != (classes > 0)) {
      throw new BadInputException(
          classes > 0
              ? "the label holds classes, and this loss needs numbers; use loss.kind logistic, or"
                  + " give the label a min and a max in the schema"
              : "the label holds numbers, and this loss needs classes; use loss.kind squared, or"
                  + " list the label's categories in the schema");
    }
  }

  public LabelScale labelScale() {
    return LabelScale.of(encoding.labels(), recipe.hasIntercept());
  }

  /** Where a private fit runs, and whether it is refused, must not depend on its rows' values. */
  public Footprint footprint() {
    return recipe.isPrivate() ? Footprint.assumed(encoding, declaredRows) : Footprint.MEASURED;
  }

  /** The schedule for so many rows, unless a size was declared. */
  public Recipe.Planned plan(long countedRows) {
    long rows = declaredRows.orElse(countedRows);
    if (rows < 1) {
      throw new BadInputException("the data has no rows; check its path and its header");
    }
    Recipe.Planned planned =
        recipe.plan(
            new Recipe.Layout(
                rows,
                encoding.dimension(),
                numeric,
                encoding.labels().classes().size(),
                classWeights,
                encoding.rowNorm(),
                encoding.largestEntry()));
    boolean isAddRemove =
        planned
            .schedule()
            .guarantee()
            .filter(guarantee -> guarantee.adjacency() == Adjacency.ADD_REMOVE)
            .isPresent();
    if (declaredRows.isPresent() && !(isAddRemove && ignoresOrder(planned.schedule()))) {
      throw new BadInputException(
          "a declared number of rows goes with add-remove and algorithm.kind dp-sgd or noisy-gd;"
              + " set those, or let the rows be counted");
    }
    return planned;
  }

  private static boolean ignoresOrder(Schedule schedule) {
    return schedule instanceof NoisyDescent descent
        && descent.sampling() != NoisyDescent.Sampling.DISJOINT;
  }

  public FittedModel fit(FitRows rows) {
    return fit(rows, PrivacyUnit.ROW);
  }

  public FittedModel fit(FitRows rows, PrivacyUnit unit) {
    Recipe.Planned planned = plan(rows.size());
    Schedule schedule = planned.schedule();
    if (!recipe.isPrivate() && rows.emptySlots() > 0) {
      throw new BadInputException(
          Messages.count(rows.emptySlots(), "row")
              + " cannot be used: a label is missing or no class, or the features are missing, not"
              + " finite or of another size; mend or remove such rows");
    }
    Streams streams =
        new Streams(insecureSeed.orElseGet(() -> new java.security.SecureRandom().nextLong()), 0);
    NoiseSource noise = insecureSeed.isPresent() ? new SeededNoise(streams) : new SecureNoise();
    boolean keepsOrder =
        ignoresOrder(schedule) || schedule instanceof QuasiNewton || schedule instanceof FrankWolfe;
    Examples examples = rows.examples(keepsOrder ? Optional.empty() : Optional.of(noise));
    if (examples instanceof ShardedExamples && picksFewRows(planned)) {
      throw new BadInputException(
          "the rows are too many for one JVM, and this "
              + planned.algorithm()
              + " schedule picks a few at a time; use batches of at least 256 rows, another"
              + " algorithm, or a larger driver");
    }
    double[] theta =
        schedule
            .train(new Training(examples, streams, List.of(), () -> noise, Workers.LOCAL))
            .output()
            .theta();
    if (!Arrays.stream(theta).allMatch(Double::isFinite)) {
      throw new BadInputException(
          "the fit diverged; lower algorithm.step-size, or scale the features");
    }
    return model(
        theta,
        new FittedModel.Provenance(
            planned.problem().rows(),
            planned.settings(),
            classWeights,
            insecureSeed.isPresent()
                ? null
                : schedule
                    .guarantee()
                    .map(guarantee -> new FittedModel.Claim(guarantee, unit, UUID.randomUUID()))
                    .orElse(null)));
  }

  private static boolean picksFewRows(Recipe.Planned planned) {
    Workload work = planned.schedule().workload();
    boolean solvesDual =
        planned.schedule() instanceof Localisation
            && work.access() == Workload.Access.FULL_BATCH
            && planned.problem().objective().loss() instanceof KinkedLoss;
    return solvesDual
        || (work.access() == Workload.Access.SAMPLED && work.largestBatch() < LEAST_REMOTE_BATCH);
  }

  /** Splits θ by score, in the label's own units. */
  private FittedModel model(double[] theta, FittedModel.Provenance provenance) {
    LabelScale scale = labelScale();
    int d = encoding.dimension();
    int scores = scale.classes() > 2 ? scale.classes() : 1;
    double[][] weights = new double[scores][];
    double[] intercepts = new double[scores];
    Arrays.setAll(
        weights,
        c ->
            Arrays.stream(theta, c * d, (c + 1) * d)
                .map(weight -> weight * scale.spread())
                .toArray());
    Arrays.setAll(
        intercepts,
        c -> recipe.hasIntercept() ? scale.centre() + scale.spread() * theta[scores * d + c] : 0);
    return new FittedModel(encoding, numeric, weights, intercepts, provenance);
  }
}
