package io.quern.core.strata;

import java.util.BitSet;
import java.util.stream.IntStream;

/** Which folds each group may be in. */
final class Rules {
  /** A group's fixed fold, or {@link Stratifier#UNASSIGNED}. */
  final int[] pins;

  /** The groups that are not pinned. */
  final int[] movable;

  private final BitSet[] barred;

  Rules(int[] pins, BitSet[] barred) {
    this.pins = pins;
    this.barred = barred;
    movable = IntStream.range(0, pins.length).filter(this::isMovable).toArray();
  }

  boolean isMovable(int group) {
    return pins[group] == Stratifier.UNASSIGNED;
  }

  boolean admits(int fold, int group) {
    return !barred[fold].get(group);
  }
}
