package io.quern.core.flock;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Puts features that never meet into few flocks, which is graph colouring. Takes the best first fit
 * over three orders, then improves it by Culberson's iterated greedy method: refitting whole flocks
 * in another order can never need more of them. A tie goes to the earlier result.
 */
final class Packer {
  /** Further rounds saved nothing on the public one-hot and bag-of-words tables. */
  private static final int ROUNDS = 24;

  private final long[][] met;
  private final long[] hotRows;
  private final int[] hot;

  private Packer(long[][] met, long[] hotRows) {
    this.met = met;
    this.hotRows = hotRows;
    this.hot = IntStream.range(0, met.length).filter(f -> hotRows[f] > 0).toArray();
  }

  /** Each feature's flock, numbered by first feature; none for one that is never hot. */
  static int[] flocks(Binning binning, Conflicts conflicts) {
    int[] flockOf = new int[binning.features()];
    Arrays.fill(flockOf, FlockPlan.NO_FLOCK);
    int flocks = 0;
    for (int start = 0; start < flockOf.length; start += 64 * conflicts.words) {
      long[][] met = conflicts.symmetric(start);
      long[] hotRows = new long[met.length];
      for (int i = 0; i < met.length; i++) {
        hotRows[i] = conflicts.hotRows(binning, start + i);
      }
      Packer packer = new Packer(met, hotRows);
      int[] colours = packer.colour();
      int[] numbers = new int[met.length];
      Arrays.fill(numbers, FlockPlan.NO_FLOCK);
      for (int i : packer.hot) {
        if (numbers[colours[i]] == FlockPlan.NO_FLOCK) {
          numbers[colours[i]] = flocks++;
        }
        flockOf[start + i] = numbers[colours[i]];
      }
    }
    return flockOf;
  }

  private int[] colour() {
    int[] best = firstFit(hot);
    best = fewer(best, firstFit(falling(f -> hotRows[f])));
    best = fewer(best, firstFit(falling(f -> Arrays.stream(met[f]).map(Long::bitCount).sum())));
    int[] latest = best;
    for (int round = 0; round < ROUNDS; round++) {
      int[] colours = latest;
      long[] sizes = new long[met.length];
      Arrays.stream(hot).forEach(f -> sizes[colours[f]]++);
      // Last flock first and largest flock first, in turn.
      long bySize = round % 2 == 0 ? 0 : met.length;
      latest = firstFit(falling(f -> bySize * sizes[colours[f]] + colours[f]));
      best = fewer(best, latest);
    }
    return best;
  }

  private int[] firstFit(int[] order) {
    int[] colours = new int[met.length];
    List<long[]> barred = new ArrayList<>();
    for (int feature : order) {
      int colour = 0;
      while (colour < barred.size() && (barred.get(colour)[feature >>> 6] & 1L << feature) != 0) {
        colour++;
      }
      if (colour == barred.size()) {
        barred.add(new long[met[feature].length]);
      }
      long[] bits = barred.get(colour);
      for (int word = 0; word < bits.length; word++) {
        bits[word] |= met[feature][word];
      }
      colours[feature] = colour;
    }
    return colours;
  }

  private int[] falling(IntToLongFunction key) {
    long[] keys = new long[met.length];
    Arrays.setAll(keys, key);
    int[] order = hot.clone();
    IntArrays.mergeSort(order, (a, b) -> Long.compare(keys[b], keys[a]));
    return order;
  }

  private static int[] fewer(int[] best, int[] candidate) {
    int most = Arrays.stream(best).max().orElse(0);
    return Arrays.stream(candidate).max().orElse(0) < most ? candidate : best;
  }
}
