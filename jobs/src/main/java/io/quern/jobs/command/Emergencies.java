package io.quern.jobs.command;

import io.quern.jobs.entry.Ending;
import io.quern.jobs.run.Failures;
import io.quern.jobs.run.JobFailure;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Map;
import org.apache.commons.lang3.ThreadUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Ends the process in a few plain lines when a signal stops it, or when a thread of Spark's runs
 * out of memory, after which the job would wait for that thread for ever.
 */
public final class Emergencies {
  private static final Map<String, Integer> SIGNALS = Map.of("HUP", 1, "INT", 2, "TERM", 15);
  private static final int SIGNAL_STATUS = 128;
  // Spark's shutdown may wait for the very thread that died.
  private static final Duration SHUTDOWN = Duration.ofSeconds(10);

  private final Invocation invocation;

  @SuppressWarnings("UnusedVariable") // Freed to leave room for the last words.
  private byte @Nullable [] reserve = new byte[4 << 20];

  private Emergencies(Invocation invocation) {
    this.invocation = invocation;
  }

  public static void watch(Invocation invocation) {
    Emergencies emergencies = new Emergencies(invocation);
    Thread.setDefaultUncaughtExceptionHandler(emergencies::died);
    SIGNALS.forEach(emergencies::onSignal);
  }

  private void died(Thread thread, Throwable thrown) {
    if (!(thrown instanceof OutOfMemoryError) && !Failures.isOutOfMemory(thrown)) {
      LoggerFactory.getLogger(Emergencies.class)
          .error("The thread {} died.", thread.getName(), thrown);
      return;
    }
    reserve = null;
    try {
      end(invocation.outOfMemory());
    } catch (OutOfMemoryError again) {
      Runtime.getRuntime().halt(JobFailure.Kind.INPUT.status());
    }
  }

  /**
   * A shutdown hook is not told the signal. Reflection, because javac warns of any use of the
   * class.
   */
  private void onSignal(String name, int number) {
    InvocationHandler stop =
        (proxy, method, arguments) -> {
          end(
              Ending.failed(
                  SIGNAL_STATUS + number,
                  "Stopped by SIG%s. Run the job again to finish it.".formatted(name)));
          return null;
        };
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance(name),
              Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {handler}, stop));
    } catch (ReflectiveOperationException e) {
      // This system lacks the signal, or the JVM was told to leave it alone.
    }
  }

  private void end(Ending reason) {
    int status = invocation.stop(reason);
    Thread deadline =
        new Thread(
            () -> {
              ThreadUtils.sleepQuietly(SHUTDOWN);
              Runtime.getRuntime().halt(status);
            });
    deadline.setDaemon(true);
    deadline.start();
    System.exit(status);
  }
}
