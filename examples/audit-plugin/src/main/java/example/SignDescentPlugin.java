package example;

import ballast.common.objective.Batch;
import ballast.common.objective.Gradients;
import ballast.common.objective.Run;
import ballast.common.optim.Algorithm;
import ballast.common.optim.Fit;
import ballast.common.optim.Iterate;
import ballast.common.optim.Problem;
import ballast.common.optim.Schedule;
import ballast.common.optim.Training;
import ballast.common.optim.Workload;
import ballast.common.settings.Key;
import ballast.common.settings.Kind;
import ballast.common.settings.Plugin;
import java.util.ArrayList;
import java.util.List;

/** Registers an algorithm of your own, which then trains any model under any loss and attack. */
public final class SignDescentPlugin implements Plugin {
  private static final Key<Long> STEPS = Key.whole("steps", 1, 1_000_000);
  private static final Key<Double> STEP_SIZE = Key.positive("step-size");

  @Override
  public List<Kind<?>> kinds() {
    return List.of(
        new Kind<Algorithm>(
            Algorithm.class,
            "sign-descent",
            List.of(STEPS, STEP_SIZE),
            settings ->
                problem -> new SignDescent(problem, settings.get(STEPS), settings.get(STEP_SIZE))));
  }

  /** Moves each parameter by one step size, against the sign of its derivative. */
  record SignDescent(Problem problem, long steps, double stepSize) implements Schedule {
    @Override
    public Workload workload() {
      double rows = (double) problem.rows();
      return new Workload(steps, (double) steps * rows, Workload.Access.FULL_BATCH, rows);
    }

    @Override
    public Fit train(Training training) {
      Gradients gradients =
          problem.objective().gradients(training.examples(), training.streams(), 1);
      Run run = new Run(problem.objective().start(training.streams()));
      List<Iterate> checkpoints = new ArrayList<>();
      for (long step = 1; step <= steps; step++) {
        gradients.sum(Batch.all(training.examples()), List.of(run));
        problem.objective().addPenaltyGradient(run.theta, (double) problem.rows(), run.gradient);
        for (int j = 0; j < run.theta.length; j++) {
          run.theta[j] -= stepSize * Math.signum(run.gradient[j]);
        }
        problem.constraint().project(run.theta);
        if (training.checkpoints().contains(step)) {
          checkpoints.add(new Iterate(run.theta, run.evaluations()));
        }
      }
      return new Fit(new Iterate(run.theta, run.evaluations()), checkpoints);
    }
  }
}
