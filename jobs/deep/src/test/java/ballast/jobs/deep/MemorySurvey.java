package ballast.jobs.deep;

import ballast.common.random.Streams;
import ballast.jobs.io.Source;
import ballast.jobs.study.Study;
import ballast.jobs.study.StudyReader;
import ballast.jobs.vision.DeepExperiment;
import ballast.jobs.vision.DeepTrainer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Prints the process's resident memory after each epoch: {@code EPOCHS [path=value]...}. */
public final class MemorySurvey {
  private MemorySurvey() {}

  public static void main(String[] args) throws IOException {
    Study study =
        StudyReader.read(
            Source.of("bundled:deep-fashion.yaml"), Arrays.asList(args).subList(1, args.length));
    DeepExperiment experiment = (DeepExperiment) study.cells().get(0).simulation();
    byte[] networks = new byte[0];
    for (int epoch = 1; epoch <= Integer.parseInt(args[0]); epoch++) {
      networks =
          DeepTrainer.installed()
              .train(experiment, new Streams(study.seed(), 0), epoch, networks, 0)
              .networks();
      for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
        if (line.startsWith("VmRSS")) {
          System.out.println("epoch " + epoch + " " + line);
        }
      }
    }
  }
}
