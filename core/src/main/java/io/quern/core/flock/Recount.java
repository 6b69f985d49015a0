package io.quern.core.flock;

import it.unimi.dsi.fastutil.doubles.Double2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.objects.Object2LongOpenHashMap;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Exact counts of the heavy values that a {@link BinFinder}'s sample may have misjudged because
 * whole rows repeat. Most tables have none, and need no second pass. Recounts of parts merge.
 */
public final class Recount implements Serializable {
  private static final long serialVersionUID = 1;

  /** One feature's doubts, and the counts of the values that have those keys. */
  static final class Counts implements Serializable {
    private static final long serialVersionUID = 1;

    private final LongSet numberKeys;
    private final LongSet levelKeys;
    final Double2LongOpenHashMap numbers = new Double2LongOpenHashMap();
    final Object2LongOpenHashMap<String> levels = new Object2LongOpenHashMap<>();

    Counts(LongSet numberKeys, LongSet levelKeys) {
      this.numberKeys = numberKeys;
      this.levelKeys = levelKeys;
    }
  }

  /** By feature; null where nothing is in doubt. */
  private final @Nullable Counts[] counts;

  /** Takes the doubts of a finder that has seen all rows. */
  public Recount(BinFinder finder) {
    counts = new Counts[finder.samples.length];
    for (int feature = 0; feature < counts.length; feature++) {
      FeatureSample sample = finder.samples[feature];
      if (sample != null) {
        sample.numbers.trim(finder.capacity());
        LongSet numbers = sample.numbers.doubts();
        LongSet levels = sample.levels.doubts();
        counts[feature] =
            numbers.isEmpty() && levels.isEmpty() ? null : new Counts(numbers, levels);
      }
    }
  }

  /** The same doubts, with nothing counted. */
  public Recount(Recount other) {
    counts =
        Arrays.stream(other.counts)
            .map(own -> own == null ? null : new Counts(own.numberKeys, own.levelKeys))
            .toArray(Counts[]::new);
  }

  public boolean isNeeded() {
    return Arrays.stream(counts).anyMatch(Objects::nonNull);
  }

  public void add(FeatureRow row) {
    for (int i = 0; i < row.size; i++) {
      Counts own = counts[row.features[i]];
      String level = row.levels[i];
      double number = FeatureSample.finite(row.numbers[i]);
      if (own != null && level != null && own.levelKeys.contains(level.hashCode())) {
        own.levels.addTo(level, 1);
      } else if (own != null && own.numberKeys.contains(Double.doubleToLongBits(number))) {
        own.numbers.addTo(number, 1);
      }
    }
  }

  /** Adds the counts of other rows, and returns this one. */
  public Recount merge(Recount other) {
    for (int feature = 0; feature < counts.length; feature++) {
      Counts own = counts[feature];
      Counts theirs = other.counts[feature];
      if (own != null && theirs != null) {
        theirs.numbers.forEach(own.numbers::addTo);
        theirs.levels.forEach(own.levels::addTo);
      }
    }
    return this;
  }

  /** Corrects the finder, once all rows are counted. */
  public void applyTo(BinFinder finder) {
    for (int feature = 0; feature < counts.length; feature++) {
      if (counts[feature] != null) {
        finder.sample(feature).recounted = counts[feature];
      }
    }
  }
}
