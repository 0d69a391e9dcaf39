package ballast.jobs.run;

import ballast.common.settings.BadInputException;
import ballast.jobs.io.Messages;
import ballast.jobs.study.Plan;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/**
 * Where replicas run. Spark starts only if there is work for it. Under spark-submit, its master and
 * settings win.
 */
public final class Cluster implements AutoCloseable {
  private static final Pattern LOCAL =
      Pattern.compile("local(?:\\[(?:\\*|([1-9]\\d{0,3}))(?:\\s*,\\s*\\d+)?])?");
  private static final Pattern REMOTE =
      Pattern.compile("(spark|k8s)://.+|yarn|local-cluster\\[.+]");

  private final String application;
  private final String master;
  private @Nullable JavaSparkContext context;

  public Cluster(String studyName, Optional<String> requestedMaster) {
    application = "ballast " + studyName;
    master = System.getProperty("spark.master", requestedMaster.orElse("local[*]"));
    if (!LOCAL.matcher(master).matches() && !REMOTE.matcher(master).matches() && !isSubmitted()) {
      throw new BadInputException(
          "--master "
              + Messages.quote(master)
              + " is no Spark master; use local[N], local[*] or spark://HOST:PORT");
    }
  }

  public static boolean isSubmitted() {
    return System.getProperty("spark.submit.deployMode") != null;
  }

  /** Refuses, without starting Spark, a study whose replicas do not fit an executor. */
  public void requireRoomFor(Plan plan) {
    Matcher local = LOCAL.matcher(master);
    if (local.matches()) {
      int threads =
          local.group(1) != null
              ? Integer.parseInt(local.group(1))
              : master.equals("local") ? 1 : Runtime.getRuntime().availableProcessors();
      plan.requireFits(
          Runtime.getRuntime().maxMemory(),
          threads,
          isSubmitted() ? "--driver-memory" : "the heap with BALLAST_JAVA_OPTS=-Xmx...");
    } else {
      SparkConf settings = new SparkConf();
      int threads =
          Math.max(
              1,
              settings.getInt("spark.executor.cores", 1) / settings.getInt("spark.task.cpus", 1));
      plan.requireFits(
          settings.getSizeAsMb("spark.executor.memory", "1g") << 20,
          threads,
          "spark.executor.memory");
    }
  }

  /** Starts Spark if it has not started. */
  public JavaSparkContext context() {
    if (context == null) {
      SparkConf settings =
          new SparkConf()
              .setMaster(master)
              .setIfMissing("spark.app.name", application)
              .setIfMissing("spark.ui.showConsoleProgress", "false");
      if (isSubmitted()) {
        settings.setIfMissing("spark.log.level", "WARN");
      } else if (LOCAL.matcher(master).matches()) {
        settings
            .setIfMissing("spark.ui.enabled", "false")
            .setIfMissing("spark.driver.host", "127.0.0.1")
            .setIfMissing("spark.driver.bindAddress", "127.0.0.1");
      } else {
        settings.setIfMissing(
            "spark.jars",
            Cluster.class.getProtectionDomain().getCodeSource().getLocation().toString());
      }
      context = new JavaSparkContext(new SparkContext(settings));
    }
    return context;
  }

  @Override
  public void close() {
    if (context != null) {
      context.stop();
    }
  }
}
