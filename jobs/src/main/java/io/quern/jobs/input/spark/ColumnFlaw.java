package io.quern.jobs.input.spark;

import io.quern.jobs.run.JobFailure;
import org.jspecify.annotations.Nullable;

/**
 * What is wrong with a column of Parquet files. It stops nothing until a job uses or copies it.
 *
 * @param refusal why it cannot be used, or null if it can
 * @param copyCheck warns of what a copy lacks, or throws if it cannot be copied either
 */
record ColumnFlaw(@Nullable String refusal, Runnable copyCheck) {
  static ColumnFlaw unreadable(String why) {
    String refusal =
        why
            + " A column that is neither used nor copied stops nothing: see --no-rows, --drop or --column NAME=NULL.";
    return new ColumnFlaw(
        refusal,
        () -> {
          throw JobFailure.badInput(refusal);
        });
  }

  ColumnFlaw and(ColumnFlaw later) {
    return new ColumnFlaw(
        refusal == null ? later.refusal : refusal,
        () -> {
          copyCheck.run();
          later.copyCheck.run();
        });
  }

  void requireUsable() {
    if (refusal != null) {
      throw JobFailure.badInput(refusal);
    }
  }
}
