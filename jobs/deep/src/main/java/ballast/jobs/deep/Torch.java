package ballast.jobs.deep;

import ai.djl.Device;
import ai.djl.engine.Engine;
import ai.djl.ndarray.NDManager;
import ai.djl.util.Utils;
import ballast.common.settings.BadInputException;

/** Loads PyTorch, once the settings that keep it off the network and on one thread are in place. */
final class Torch {
  static {
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("OPT_OUT_TRACKING", "true");
    // Spark gives each task one core, and sums over several threads depend on their number.
    System.setProperty("ai.djl.pytorch.num_threads", "1");
    System.setProperty("ai.djl.pytorch.num_interop_threads", "1");
  }

  private Torch() {}

  /** The owner of a network's native memory, on this GPU if the engine sees any. */
  static synchronized NDManager newManager(int gpu) {
    if (!Utils.isOfflineMode()) {
      throw new BadInputException(
          "the environment variable DJL_OFFLINE would let the engine use the network; unset it");
    }
    Engine engine = Engine.getEngine("PyTorch");
    return engine.newBaseManager(engine.getGpuCount() > 0 ? Device.gpu(gpu) : Device.cpu());
  }
}
