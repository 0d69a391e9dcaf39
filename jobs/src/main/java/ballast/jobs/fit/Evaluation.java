package ballast.jobs.fit;

import ballast.common.attack.Threat;
import ballast.common.geometry.Norm;
import ballast.common.loss.MarginLoss;
import ballast.common.loss.SoftmaxLoss;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.common.settings.Words;
import ballast.jobs.study.Recipe;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.ranking.NaturalRanking;
import org.jspecify.annotations.Nullable;

/** How well a model does on labelled rows. */
@Internal
public final class Evaluation extends Scorer {
  private final Optional<Threat> threat;
  private final MarginLoss loss;
  private final long[] classCounts;
  private final Map<List<Integer>, Double> erosions = new HashMap<>();
  private final DoubleStream.Builder positiveScores = DoubleStream.builder();
  private final DoubleStream.Builder negativeScores = DoubleStream.builder();
  private long correct;
  private long robust;
  private double logLoss;
  private double ownLoss;
  private double squares;
  private double attackedSquares;

  /** Without a threat, that of its training is taken, if it had one. */
  public Evaluation(FittedModel model, Optional<Threat> given) {
    super(model);
    Map<String, Object> settings = model.provenance().settings();
    threat =
        given.or(
            () ->
                settings.get("attack.radius") instanceof Number radius
                    ? Optional.of(
                        new Threat(
                            Words.parse(String.valueOf(settings.get("attack.norm")), Norm.class),
                            radius.doubleValue()))
                    : Optional.empty());
    loss =
        (MarginLoss)
            new Recipe(
                    settings.entrySet().stream()
                        .filter(entry -> entry.getKey().startsWith("loss."))
                        .map(Object::toString)
                        .toList())
                .loss();
    classCounts = new long[model.classes()];
  }

  @Override
  void scored(double[] scores, double label, List<String> kept) {
    if (model.classes() == 0) {
      double attacked = Math.abs(scores[0] - label) + erosion(0, 0);
      squares += (scores[0] - label) * (scores[0] - label);
      attackedSquares += attacked * attacked;
      ownLoss += loss.value(scores[0], label);
      return;
    }
    int own = (int) label;
    classCounts[own]++;
    correct += model.predict(scores) == label ? 1 : 0;
    double[] logits = model.logits(scores);
    // A tie goes to the earlier class, as it does in a prediction.
    robust +=
        IntStream.range(0, logits.length)
                .allMatch(
                    rival -> {
                      double lead = logits[own] - logits[rival] - erosion(own, rival);
                      return rival == own || lead > 0 || (lead == 0 && own < rival);
                    })
            ? 1
            : 0;
    double crossEntropy = -logits[own] + SoftmaxLoss.normalise(logits);
    logLoss += crossEntropy;
    ownLoss += model.classes() == 2 ? loss.value(scores[0], 2 * label - 1) : crossEntropy;
    if (model.classes() == 2) {
      (own == 1 ? positiveScores : negativeScores).add(scores[0]);
    }
  }

  private double erosion(int own, int rival) {
    return threat.isEmpty()
        ? 0
        : erosions.computeIfAbsent(
            List.of(own, rival), pair -> model.erosion(threat.get(), own, rival));
  }

  /** Every measure by name, with null for those that do not apply. It can be asked for once. */
  public Map<String, @Nullable Object> measures() {
    if (rows() == 0) {
      throw new BadInputException("the data has no rows; check its path and its header");
    }
    double count = (double) rows();
    boolean classifies = model.classes() > 0;
    Map<String, @Nullable Object> measures = new LinkedHashMap<>();
    measures.put("rows", rows());
    measures.put("accuracy", classifies ? (double) correct / count : null);
    measures.put(
        "auc", areaUnderCurve(positiveScores.build().toArray(), negativeScores.build().toArray()));
    measures.put("log_loss", model.hasProbabilities() ? logLoss / count : null);
    measures.put(
        "majority_rate",
        classifies ? (double) Arrays.stream(classCounts).max().orElseThrow() / count : null);
    measures.put(
        "robust_accuracy", classifies && threat.isPresent() ? (double) robust / count : null);
    measures.put("rmse", classifies ? null : Math.sqrt(squares / count));
    measures.put(
        "robust_rmse",
        !classifies && threat.isPresent() ? Math.sqrt(attackedSquares / count) : null);
    measures.put("loss", ownLoss / count);
    measures.put("attack_norm", threat.map(ball -> Words.of(ball.norm())).orElse(null));
    measures.put("attack_radius", threat.map(Threat::radius).orElse(null));
    return measures;
  }

  /** From the positives' ranks, with ties counting half. */
  private static @Nullable Double areaUnderCurve(double[] positives, double[] negatives) {
    if (positives.length == 0 || negatives.length == 0) {
      return null;
    }
    double[] ranks =
        new NaturalRanking()
            .rank(
                DoubleStream.concat(Arrays.stream(positives), Arrays.stream(negatives))
                    .map(score -> score + 0.0)
                    .toArray());
    return (Arrays.stream(ranks, 0, positives.length).average().orElseThrow()
            - (positives.length + 1) / 2.0)
        / negatives.length;
  }
}
