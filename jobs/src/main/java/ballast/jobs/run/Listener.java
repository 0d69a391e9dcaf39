package ballast.jobs.run;

import ballast.common.settings.Internal;

/** Hears how a run is going. Every call comes from the thread that started it. */
@Internal
public interface Listener {
  void note(String message);

  void warning(String message);

  /** The fraction weighs each replica by its expected time. */
  void progress(long replicasDone, long replicas, double fraction);
}
