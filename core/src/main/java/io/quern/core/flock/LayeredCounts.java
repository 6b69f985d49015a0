package io.quern.core.flock;

import it.unimi.dsi.fastutil.doubles.Double2LongOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2LongOpenHashMap;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Map;

/**
 * Counts of values in a sample of rows that shrinks as needed, after Gibbons's distinct sampling.
 *
 * <p>A row has a depth, which is at least d with chance 2^-d, and is counted in the layer of that
 * depth. When the layers hold too many entries, the shallowest is dropped. What remains depends on
 * the rows alone, not on their order or on how counts were merged.
 */
abstract class LayeredCounts<K, M extends Map<K, Long>> implements Serializable {
  private static final long serialVersionUID = 1;

  // Layer i holds the rows of depth floor + i.
  private final ArrayList<M> layers = new ArrayList<>();
  int floor;
  int entries;

  abstract M newLayer();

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
    trim(capacity);
  }

  /** Each value's count, scaled up to all rows. Exact while no layer has been dropped. */
  final M estimates() {
    M total = newLayer();
    for (M layer : layers) {
      layer.forEach((value, count) -> total.merge(value, count << floor, Long::sum));
    }
    return total;
  }

  private void dropLayer() {
    entries -= layers.isEmpty() ? 0 : layers.remove(0).size();
    floor++;
  }

  static final class Numbers extends LayeredCounts<Double, Double2LongOpenHashMap> {
    private static final long serialVersionUID = 1;

    @Override
    Double2LongOpenHashMap newLayer() {
      return new Double2LongOpenHashMap(1);
    }

    void add(double number, int depth, int capacity) {
      if (depth >= floor && layer(depth).addTo(number, 1) == 0) {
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

    void add(String level, int depth, int capacity) {
      if (depth >= floor && layer(depth).addTo(level, 1) == 0) {
        entries++;
        trim(capacity);
      }
    }
  }
}
