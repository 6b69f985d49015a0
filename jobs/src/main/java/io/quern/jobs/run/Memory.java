package io.quern.jobs.run;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.IOSupplier;

/** Refuses work that cannot fit on one node, before it can become an OutOfMemoryError. */
public final class Memory {
  // Spark's own structures and the collector's working room.
  private static final long RESERVED_BYTES = 160L << 20;
  private static final double USABLE_SHARE = 0.75;

  // The parallel collector keeps a ninth of the heap that was set empty, to copy into.
  private static final double LEAST_SHARE_OF_SETTING = 0.88;
  private static final int STEP_MIB = 32;

  private static final Semaphore FREE_MIB = new Semaphore(mib(available()), /* fair= */ true);

  private Memory() {}

  /** The bytes that a job may fill in this JVM. */
  public static long available() {
    return (long) (Runtime.getRuntime().maxMemory() * USABLE_SHARE) - RESERVED_BYTES;
  }

  /**
   * Runs work that fills up to {@link #available} bytes, once this JVM's other tasks leave it that
   * much. So an executor with more cores than memory runs large tasks in turn.
   */
  public static <T> T inTurn(long bytes, IOSupplier<T> work) throws IOException {
    int mib = mib(Math.min(bytes, available()));
    FREE_MIB.acquireUninterruptibly(mib);
    try {
      return work.get();
    } finally {
      FREE_MIB.release(mib);
    }
  }

  /** The heap as the user set it. */
  public static int heapMib() {
    return mib(
        Long.parseLong(
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("MaxHeapSize")
                .getValue()));
  }

  private static int mib(long bytes) {
    return (int) Math.max(0, bytes >> 20);
  }

  /** The heap to set, in MiB, that leaves {@code bytes} available under any collector. */
  public static long heapMibFor(long bytes) {
    long mib = (long) ((bytes + RESERVED_BYTES) / USABLE_SHARE / LEAST_SHARE_OF_SETTING) >> 20;
    return (mib / STEP_MIB + 1) * STEP_MIB;
  }

  /**
   * Checks that {@code what}, such as "2,000,000 groups", fits on the driver.
   *
   * @param otherWayOut a sentence that offers something besides more memory, or ""
   */
  public static void requireOnDriver(long bytes, String what, String otherWayOut) {
    if (bytes > available()) {
      throw JobFailure.badInput(
          "Holding %s needs a driver heap of %d MiB, and it has %d. Raise --driver-memory. %s"
              .formatted(what, heapMibFor(bytes), heapMib(), otherWayOut)
              .strip());
    }
  }
}
