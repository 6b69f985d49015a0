package io.quern.core.flock;

import it.unimi.dsi.fastutil.doubles.Double2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.objects.Object2LongOpenHashMap;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * Counts of values in a sample of rows that shrinks as needed, after Gibbons's distinct sampling.
 *
 * <p>A row has a depth, which is at least d with chance 2^-d, and is counted in the layer of that
 * depth. When the layers hold too many entries, the shallowest is dropped. What remains depends on
 * the rows alone, not on their order or on how counts were merged.
 *
 * <p>Identical rows have one depth, so they are sampled all or none, and a heavy value can be lost
 * or swamp the rest. A summary of what is dropped tells which values that may have happened to.
 * Those are counted again, exactly, so the summary's own dependence on order reaches no result.
 */
abstract class LayeredCounts<K, M extends Map<K, Long>> implements Serializable {
  private static final long serialVersionUID = 1;

  /** A value with one in so many of the rows has a bin to itself by default. */
  private static final int HEAVY_SHARE = 255;

  /** A sample of unlike rows is hardly ever off by so many standard deviations. */
  private static final int DEVIATIONS = 4;

  // Layer i holds the rows of depth floor + i.
  private final ArrayList<M> layers = new ArrayList<>();
  int floor;
  int entries;

  /** The times that any value was added. */
  long total;

  final FrequentKeys dropped = new FrequentKeys();

  abstract M newLayer();

  abstract long keyOf(K value);

  final M layer(int depth) {
    while (layers.size() <= depth - floor) {
      layers.add(newLayer());
    }
    return layers.get(depth - floor);
  }

  final void trim(int capacity) {
    while (entries > capacity) {
      dropLayer();
    }
  }

  final void merge(LayeredCounts<K, M> other, int capacity) {
    while (floor < other.floor) {
      dropLayer();
    }
    for (int depth = floor; depth < other.floor + other.layers.size(); depth++) {
      M layer = layer(depth);
      entries -= layer.size();
      other.layer(depth).forEach((value, count) -> layer.merge(value, count, Long::sum));
      entries += layer.size();
    }
    total += other.total;
    dropped.merge(other.dropped);
    for (int depth = other.floor;
        depth < Math.min(floor, other.floor + other.layers.size());
        depth++) {
      drop(other.layer(depth));
    }
    trim(capacity);
  }

  /** Each value's count, scaled up to all rows. Exact while no layer has been dropped. */
  final M estimates() {
    M sums = newLayer();
    for (M layer : layers) {
      layer.forEach((value, count) -> sums.merge(value, count << floor, Long::sum));
    }
    return sums;
  }

  /** The keys of all values that may be heavy and badly sampled, and at times a few more. */
  final LongSet doubts() {
    LongSet doubts = new LongOpenHashSet();
    if (floor > 0) {
      Long2LongOpenHashMap sampled = new Long2LongOpenHashMap();
      layers.forEach(layer -> layer.forEach((value, count) -> sampled.addTo(keyOf(value), count)));
      LongConsumer check =
          key -> {
            long least = sampled.get(key) + dropped.leastCount(key);
            long most = least + dropped.error();
            long estimate = sampled.get(key) << floor;
            if (isMisjudged(most, estimate)
                || isMisjudged(Math.min(most, Math.max(least, heavy())), estimate)) {
              doubts.add(key);
            }
          };
      sampled.keySet().forEach(check);
      dropped.forEachKey(check);
    }
    return doubts;
  }

  /** Puts exact counts in the place of those estimates that are far off. */
  final void correct(M estimates, M exact) {
    exact.forEach(
        (value, count) -> {
          if (isMisjudged(count, estimates.getOrDefault(value, 0L))) {
            estimates.put(value, count);
          }
        });
  }

  /** Whether the sample's estimate of a heavy value is off by half or double, and beyond chance. */
  private boolean isMisjudged(long count, long estimate) {
    if (count < heavy() || (estimate > count / 2 && estimate / 2 < count)) {
      return false;
    }
    // Poisson's deviance of the sampled rows from their expected number.
    double surplus = estimate == 0 ? 0 : estimate * StrictMath.log(estimate / (double) count);
    return 2 * Math.scalb(surplus + count - estimate, -floor) > DEVIATIONS * DEVIATIONS;
  }

  private long heavy() {
    return total / HEAVY_SHARE + 1;
  }

  private void dropLayer() {
    if (!layers.isEmpty()) {
      entries -= layers.get(0).size();
      drop(layers.remove(0));
    }
    floor++;
  }

  /** The distinct values for each sampled row; 0 if there are none. */
  final double distinctShare() {
    long sampled =
        layers.stream().flatMap(layer -> layer.values().stream()).mapToLong(count -> count).sum();
    return sampled == 0 ? 0 : values().distinct().count() / (double) sampled;
  }

  /** The entries of all layers. */
  final Stream<K> values() {
    return layers.stream().flatMap(layer -> layer.keySet().stream());
  }

  private void drop(M layer) {
    layer.forEach((value, count) -> dropped.add(keyOf(value), count));
  }

  static final class Numbers extends LayeredCounts<Double, Double2LongOpenHashMap> {
    private static final long serialVersionUID = 1;

    @Override
    Double2LongOpenHashMap newLayer() {
      return new Double2LongOpenHashMap(1);
    }

    @Override
    long keyOf(Double number) {
      return Double.doubleToLongBits(number);
    }

    void add(double number, int depth, int capacity) {
      total++;
      if (depth < floor) {
        dropped.add(Double.doubleToLongBits(number), 1);
      } else if (layer(depth).addTo(number, 1) == 0) {
        entries++;
        trim(capacity);
      }
    }
  }

  static final class Levels extends LayeredCounts<String, Object2LongOpenHashMap<String>> {
    private static final long serialVersionUID = 1;

    @Override
    Object2LongOpenHashMap<String> newLayer() {
      return new Object2LongOpenHashMap<>(1);
    }

    @Override
    long keyOf(String level) {
      return level.hashCode();
    }

    void add(String level, int depth, int capacity) {
      total++;
      if (depth < floor) {
        dropped.add(level.hashCode(), 1);
      } else if (layer(depth).addTo(level, 1) == 0) {
        entries++;
        trim(capacity);
      }
    }
  }
}
