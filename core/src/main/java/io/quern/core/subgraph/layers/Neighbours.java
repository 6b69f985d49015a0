package io.quern.core.subgraph.layers;

import java.util.BitSet;
import java.util.Optional;

/**
 * Finds the near misses that end a run: a layer with another op on its chain, or one more or less.
 */
final class Neighbours {
  /** A stretch is a near miss if this much of a layer's chain is in it. */
  private static final double NEAR_SHARE = 2 / 3.0;

  private final Chains chains;
  private final Candidates candidates;
  private final BitSet taken;

  Neighbours(Chains chains, Candidates candidates, BitSet taken) {
    this.chains = chains;
    this.candidates = candidates;
    this.taken = taken;
  }

  /** Compares a layer's stretch with the free places after it. A near miss is marked as taken. */
  Optional<Layer.Miss> after(int start, int length) {
    return compare(start, start + length, length, 1);
  }

  /** The same for the places before it, which are compared backwards. */
  Optional<Layer.Miss> before(int start, int length) {
    return compare(start + length - 1, start - 1, length, -1);
  }

  private Optional<Layer.Miss> compare(int layer, int beside, int length, int direction) {
    int free = 0;
    while (free < 2 * length && candidates.isFree(beside + direction * free)) {
      free++;
    }
    int compared = Math.min(free, length);
    int differs = agreeing(layer, beside, compared, direction);
    int equal = 0;
    for (int step = 0; step < compared; step++) {
      equal += agreeing(layer + direction * step, beside + direction * step, 1, direction);
    }
    // Between two layers, one op more or less shifts the rest, which then agrees from the far end.
    int far = beside + direction * free;
    if (free < 2 * length && chains.isOnPath(far)) {
      int end = layer + direction * (length - 1);
      int rest = agreeing(end, far - direction, compared - differs, -direction);
      equal = Math.max(equal, differs + rest);
    }
    if (differs == compared || equal < NEAR_SHARE * length) {
      return Optional.empty();
    }
    for (int step = 0; step < compared; step++) {
      taken.set(chains.op(beside + direction * step));
    }
    return Optional.of(
        new Layer.Miss(
            chains.op(beside + direction * differs), chains.op(layer + direction * differs)));
  }

  private int agreeing(int one, int other, int most, int direction) {
    int count = 0;
    while (count < most
        && chains.token(one + direction * count) == chains.token(other + direction * count)) {
      count++;
    }
    return count;
  }
}
