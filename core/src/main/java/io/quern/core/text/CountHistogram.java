package io.quern.core.text;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How many words have each count. For N tokens it has at most sqrt(2N) levels. */
public final class CountHistogram implements Serializable {
  private static final long serialVersionUID = 1;

  // Nearly all words are rare, so their levels are found without hashing.
  private static final int SMALL_COUNTS = 1024;

  /** The words that have one count, and their length together. */
  public record Level(long count, long words, long bytes) {}

  private final long[] smallWords = new long[SMALL_COUNTS];
  private final long[] smallBytes = new long[SMALL_COUNTS];
  private final Map<Long, long[]> large = new HashMap<>();

  void add(long count, int length) {
    add(count, 1, length);
  }

  public void add(CountHistogram other) {
    other.levels().forEach(level -> add(level.count(), level.words(), level.bytes()));
  }

  public void add(long count, long words, long bytes) {
    if (count < SMALL_COUNTS) {
      smallWords[(int) count] += words;
      smallBytes[(int) count] += bytes;
    } else {
      long[] sums = large.computeIfAbsent(count, unused -> new long[2]);
      sums[0] += words;
      sums[1] += bytes;
    }
  }

  /** By falling count. */
  public List<Level> levels() {
    List<Level> levels = new ArrayList<>();
    large.forEach((count, sums) -> levels.add(new Level(count, sums[0], sums[1])));
    for (int count = 0; count < SMALL_COUNTS; count++) {
      if (smallWords[count] > 0) {
        levels.add(new Level(count, smallWords[count], smallBytes[count]));
      }
    }
    levels.sort(Comparator.comparingLong(Level::count).reversed());
    return levels;
  }

  public long words() {
    return levels().stream().mapToLong(Level::words).sum();
  }

  public long tokens() {
    return levels().stream().mapToLong(level -> level.count() * level.words()).sum();
  }
}
