package io.quern.core.boost;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.function.IntConsumer;

/** The threads of one training. The caller is member 0, so a crew of one starts no thread. */
final class Crew implements AutoCloseable {
  /** Fewer rows than this take less time than waking a thread. */
  private static final int LEAST_SHARE = 4096;

  /** Work on the rows {@code from} up to {@code to}. */
  interface Share {
    void run(int member, int from, int to);
  }

  final int size;
  private final ForkJoinPool helpers;

  Crew(int size) {
    this.size = size;
    helpers = new ForkJoinPool(Math.max(1, size - 1));
  }

  /** Gives consecutive parts of a range to members 0 and up, and returns how many took part. */
  int share(int from, int to, Share work) {
    int members = Math.max(1, Math.min(size, (to - from) / LEAST_SHARE));
    long rows = (long) to - from;
    each(
        members,
        i ->
            work.run(
                i, from + (int) (rows * i / members), from + (int) (rows * (i + 1) / members)));
    return members;
  }

  private void each(int members, IntConsumer work) {
    List<ForkJoinTask<?>> started = new ArrayList<>();
    for (int i = 1; i < members; i++) {
      int member = i;
      started.add(helpers.submit(() -> work.accept(member)));
    }
    work.accept(0);
    started.forEach(ForkJoinTask::join);
  }

  @Override
  public void close() {
    helpers.shutdown();
  }
}
