package io.quern.jobs.input.spark;

import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is wrong with a column of Parquet files. It stops nothing until a job uses or copies it.
 *
 * @param refusal why it cannot be used, or null if it can
 * @param loss finds what a copy lacks, or is null if it cannot be copied either
 */
record ColumnFlaw(@Nullable String refusal, @Nullable Supplier<Optional<String>> loss) {
  static ColumnFlaw unreadable(String why) {
    return new ColumnFlaw(
        why
            + " A column that is neither used nor copied stops nothing: see --no-rows, --drop or --column NAME=NULL.",
        null);
  }

  void requireUsable() {
    if (refusal != null) {
      throw JobFailure.badInput(refusal);
    }
  }

  void checkCopy(JobContext context) {
    if (loss == null) {
      requireUsable();
    } else {
      loss.get().ifPresent(context::warn);
    }
  }
}
