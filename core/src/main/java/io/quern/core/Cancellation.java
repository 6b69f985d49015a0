package io.quern.core;

import java.util.concurrent.CancellationException;

/** Lets long work be stopped by interrupting its thread. */
public final class Cancellation {
  private Cancellation() {}

  /** Throws if this thread was interrupted, and leaves it so. It costs one volatile read. */
  public static void check() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The work was cancelled.");
    }
  }
}
