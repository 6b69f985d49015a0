package io.quern.core.subgraph;

import io.quern.core.PublicApi;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A repeated block: the windows {@code [start, start + length)} for each of its starts. */
@PublicApi
public final class Match {
  final int length;
  final int[] starts;

  /** Keeps the array itself, which nobody may change afterwards. */
  Match(int length, int[] starts) {
    this.length = length;
    this.starts = starts;
  }

  /** Any numbers are taken; {@link Outliner#evaluate} says whether they are valid. */
  public static Match of(int length, int... starts) {
    return new Match(length, starts.clone());
  }

  public int length() {
    return length;
  }

  /** The number of windows. */
  public int count() {
    return starts.length;
  }

  public int[] starts() {
    return starts.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Match match
        && length == match.length
        && Arrays.equals(starts, match.starts);
  }

  @Override
  public int hashCode() {
    // Lengths and starts change in step, so a small multiplier would make near matches collide.
    int hash = length;
    for (int start : starts) {
      hash = hash * 0x9E3779B1 + start;
    }
    return hash;
  }

  @Override
  public String toString() {
    return "length " + length + " at " + Arrays.toString(starts);
  }
}
