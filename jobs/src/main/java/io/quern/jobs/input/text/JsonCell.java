package io.quern.jobs.input.text;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A JSON value that is no number or boolean.
 *
 * @param text a string's content, or the source of an array or object
 * @param items an array's cells, if it holds only scalars
 */
record JsonCell(String text, boolean nested, @Nullable List<@Nullable Object> items) {
  @Override
  public String toString() {
    return text;
  }
}
