package ballast.jobs.study;

import ballast.common.attack.Attack;
import ballast.common.attack.GradientAttack;
import ballast.common.geometry.Constraint;
import ballast.common.geometry.Unconstrained;
import ballast.common.objective.Injection;
import ballast.common.objective.Penalty;
import ballast.common.settings.BadInputException;
import ballast.jobs.vision.DeepExperiment;
import ballast.jobs.vision.DeepLoss;
import ballast.jobs.vision.EpochSgd;
import ballast.jobs.vision.ImageData;
import ballast.jobs.vision.ImageFolders;
import ballast.jobs.vision.WideResNet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Assembles a cell that trains a deep network. */
final class DeepCells {
  private record Part(Section section, Class<?> type, String kinds) {}

  private static final List<Part> PARTS =
      List.of(
          new Part(Section.MODEL, WideResNet.class, "wide-resnet"),
          new Part(Section.DATA, ImageData.class, "cifar-10 or idx"),
          new Part(Section.LOSS, DeepLoss.class, "cross-entropy or trades"),
          new Part(Section.ALGORITHM, EpochSgd.class, "epoch-sgd"));

  private DeepCells() {}

  static boolean applies(PointSettings settings) {
    return PARTS.stream().anyMatch(part -> has(settings, part));
  }

  private static boolean has(PointSettings settings, Part part) {
    return settings.names(part.section(), part.type());
  }

  static DeepExperiment build(
      PointSettings settings,
      Job job,
      int neighbours,
      Checkpoints checkpoints,
      ImageFolders images) {
    for (Part part : PARTS) {
      if (!has(settings, part)) {
        throw BadInputException.about(
            part.section().key() + ".kind",
            "images, wide-resnet, its losses and epoch-sgd go together; set "
                + part.section().key()
                + ".kind to "
                + part.kinds());
      }
    }
    requirePlain(settings, job);
    ImageData data = settings.require(Section.DATA, ImageData.class);
    DeepLoss loss = settings.require(Section.LOSS, DeepLoss.class);
    EpochSgd algorithm = settings.require(Section.ALGORITHM, EpochSgd.class);
    GradientAttack attack = attack(settings, Section.ATTACK);
    if (loss.isTrades() && attack == null) {
      throw BadInputException.about(
          "loss.kind", "trades needs an attack; add one, or use cross-entropy");
    }
    return new DeepExperiment(
        data,
        images.of(data).orElse(null),
        settings.require(Section.MODEL, WideResNet.class),
        loss,
        attack,
        settings.build(Section.EVALUATION_ATTACK).isPresent()
            ? attack(settings, Section.EVALUATION_ATTACK)
            : attack,
        algorithm,
        neighbours,
        checkpoints.within(algorithm.epochs()));
  }

  private static @Nullable GradientAttack attack(PointSettings settings, Section section) {
    Attack attack = settings.require(section, Attack.class);
    if (attack instanceof GradientAttack gradient) {
      return gradient;
    }
    if (attack.threat().radius() == 0) {
      return null;
    }
    throw BadInputException.about(
        section.key() + ".kind",
        "a wide-resnet needs " + section.key() + ".kind fgm or pgd, with no error-sd");
  }

  private static void requirePlain(PointSettings settings, Job job) {
    boolean isPlain =
        settings.require(Section.INJECTION, Injection.class).equals(Injection.NONE)
            && settings.require(Section.PENALTY, Penalty.class).equals(Penalty.NONE)
            && settings.require(Section.CONSTRAINT, Constraint.class) instanceof Unconstrained
            && Stream.of(Section.SEARCH, Section.PRIVACY)
                .allMatch(section -> settings.build(section).isEmpty());
    if (job != Job.STABILITY || !isPlain) {
      throw BadInputException.about(
          "model.kind",
          "a wide-resnet needs job: stability, and takes no injection, penalty, constraint, search"
              + " or privacy; use model.parametric-noise, data.augment and algorithm.weight-decay");
    }
  }
}
