package io.quern.jobs.features.source;

import io.quern.core.flock.FeatureRow;
import io.quern.jobs.run.JobFailure;
import org.jspecify.annotations.Nullable;

/** One row of the input, valid until the next is read. Cells are those of the carried columns. */
public interface SourceRow {
  /** Its place in input order, from 0. */
  long number();

  /** Fills the row, and returns how many non-zero cells belong to no feature. */
  int features(FeatureRow into);

  /** The cell as an output table holds it, or null if it is missing. */
  @Nullable Object value(int cell);

  /** The cell as spelled, or null if it is empty. */
  @Nullable String text(int cell);

  /** A failure that says where this row is. */
  JobFailure bad(String problem);
}
