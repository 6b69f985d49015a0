package io.quern.core.bpe;

import java.util.PriorityQueue;

/**
 * Gives the pair with the highest count; a tie goes to the smaller ids. A pair's count only falls
 * once it is offered, so an entry is corrected when it comes to the top.
 *
 * <p>Nearly all pairs are too rare ever to be taken. The heap holds only those above a floor, which
 * is lowered, with a scan of the table, when the heap runs out.
 */
final class PairQueue {
  static final int NONE = -1;

  private static final int FLOOR_STEP = 4;

  private record Entry(long count, long ids, int pair) implements Comparable<Entry> {
    @Override
    public int compareTo(Entry other) {
      return count != other.count ? Long.compare(other.count, count) : Long.compare(ids, other.ids);
    }
  }

  private final PriorityQueue<Entry> heap = new PriorityQueue<>();
  private final PairTable pairs;
  private final int gap;
  private long floor = Long.MAX_VALUE;

  /** Pairs with the id {@code gap} on either side are never given. */
  PairQueue(PairTable pairs, int gap) {
    this.pairs = pairs;
    this.gap = gap;
  }

  void offer(int pair) {
    if (pairs.count(pair) >= floor && joinable(pair)) {
      heap.add(new Entry(pairs.count(pair), pairs.ids(pair), pair));
    }
  }

  /** Removes the best pair, or returns {@link #NONE}. */
  int take() {
    while (!heap.isEmpty() || lowerFloor()) {
      Entry top = heap.remove();
      if (top.count() == pairs.count(top.pair())) {
        return top.pair();
      }
      offer(top.pair());
    }
    return NONE;
  }

  private boolean lowerFloor() {
    long highest = 0;
    for (int pair = 0; pair < pairs.size(); pair++) {
      if (pairs.count(pair) > highest && joinable(pair)) {
        highest = pairs.count(pair);
      }
    }
    floor = highest / FLOOR_STEP + 1;
    for (int pair = 0; pair < pairs.size(); pair++) {
      offer(pair);
    }
    return !heap.isEmpty();
  }

  private boolean joinable(int pair) {
    return pairs.left(pair) != gap && pairs.right(pair) != gap;
  }
}
