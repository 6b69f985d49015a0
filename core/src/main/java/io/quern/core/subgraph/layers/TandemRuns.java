package io.quern.core.subgraph.layers;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds every stretch of a chain that repeats itself back to back, under its shortest period.
 *
 * <p>Two periods of length p always hold two neighbouring multiples of p, so only those places are
 * compared: O(n log n) comparisons in all, each extended by hashes in time logarithmic in its
 * length.
 */
final class TandemRuns {
  /** The places {@code [from, to)}, which are at least two periods. */
  record Run(int from, int to, int period) {
    int length() {
      return to - from;
    }
  }

  private TandemRuns() {}

  static List<Run> of(Chains chains) {
    List<Run> runs = new ArrayList<>();
    LongOpenHashSet known = new LongOpenHashSet();
    for (int period = 1; period <= chains.size() / 2; period++) {
      for (int place = 0; place + period < chains.size(); place += period) {
        if (chains.token(place) == chains.token(place + period)) {
          int from = place - agreement(chains, place, period, /* forwards= */ false);
          int to = place + period + agreement(chains, place, period, /* forwards= */ true);
          if (to - from >= 2 * period) {
            if (known.add((long) from << Integer.SIZE | to)) {
              runs.add(new Run(from, to, period));
            }
            place = (to - period - 1) / period * period;
          }
        }
      }
    }
    return runs;
  }

  /** How many tokens from a place on, or before it, equal those one period later. */
  private static int agreement(Chains chains, int place, int period, boolean forwards) {
    int room = forwards ? chains.size() - place - period : place;
    int agreed = 0;
    boolean galloping = true;
    for (int step = 1; step > 0; step = galloping ? 2 * step : step / 2) {
      int from = forwards ? place + agreed : place - agreed - step;
      if (agreed + step <= room && chains.hash(from, step) == chains.hash(from + period, step)) {
        agreed += step;
      } else {
        galloping = false;
      }
    }
    return agreed;
  }
}
