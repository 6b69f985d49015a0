package io.quern.jobs.input.text;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The records of one piece of a text table, as cells that have no type yet. A cell is null if
 * empty, a String if its column's type is still to be told from it, or a {@link JsonCell}.
 */
interface RecordReader extends Closeable {
  /** The next record's cells by slot, or null at the end. Later slots may be left off. */
  @Nullable Object @Nullable [] next() throws IOException;

  /** The line of the piece that the last record started on, from 1. */
  long line();

  /** Whether "1,5" is a number here. */
  default boolean hasDecimalCommas() {
    return false;
  }

  /** Lines of the file above its header. */
  default int titleLines() {
    return 0;
  }

  /** Records passed over so far, under {@link ReadOptions#skipInvalid}. */
  default long skipped() {
    return 0;
  }
}
