package ballast.common.audit;

import ballast.common.settings.Words;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Prints each subject's bounds at 95% confidence. Arguments: runs a side, then names, or none for
 * all.
 */
public final class FaultSurvey {
  private FaultSurvey() {}

  public static void main(String[] args) {
    long runs = (long) Double.parseDouble(args[0]);
    List<Subject> subjects =
        args.length == 1
            ? List.of(Subject.values())
            : Arrays.stream(args).skip(1).map(name -> Words.parse(name, Subject.class)).toList();
    for (Subject subject : subjects) {
      print(Words.of(subject), subject.audit(runs, 0.95, AuditDesign.View.ALL));
      if (subject == Subject.CYCLIC_BATCHES) {
        print("  from the last iterate", subject.audit(runs, 0.95, AuditDesign.View.OUTPUT));
      }
    }
  }

  private static void print(String name, Finding finding) {
    System.out.printf(
        Locale.ROOT,
        "%-36s any mechanism %6.2f   Gaussian %6.2f   %s%n",
        name,
        finding.epsilonLowerBound(),
        finding.gaussian().map(Finding.Gaussian::epsilonLowerBound).orElse(Double.NaN),
        finding.flagged() ? "flagged" : "passed");
  }
}
