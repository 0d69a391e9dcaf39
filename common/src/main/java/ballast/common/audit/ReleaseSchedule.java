package ballast.common.audit;

import ballast.common.optim.Fit;
import ballast.common.optim.Iterate;
import ballast.common.optim.Problem;
import ballast.common.optim.Schedule;
import ballast.common.optim.Training;
import ballast.common.optim.Workload;
import ballast.common.privacy.Budget;
import ballast.common.settings.BadInputException;
import java.util.List;

/** A {@link Release} as one step on all rows. It computes no guarantee, so it declares none. */
record ReleaseSchedule(Release release, Budget budget, long rows) implements Schedule {
  static Schedule of(String name, Release release, Problem problem) {
    Budget budget = problem.budget();
    if (budget == null) {
      throw BadInputException.about(
          "algorithm.kind",
          name
              + " is a mechanism to audit; set job: audit, and add privacy: {epsilon: 1, delta:"
              + " 1e-5}");
    }
    return new ReleaseSchedule(release, budget, problem.rows());
  }

  @Override
  public Workload workload() {
    return new Workload(1, (double) rows, Workload.Access.FULL_BATCH, (double) rows);
  }

  @Override
  public boolean hidesIterates() {
    return true;
  }

  @Override
  public boolean fitsAModel() {
    return false;
  }

  @Override
  public Fit train(Training training) {
    return new Fit(
        new Iterate(release.of(training.examples(), budget, training.noise().get()), 0), List.of());
  }
}
