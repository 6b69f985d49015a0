package io.quern.core.subgraph;

/**
 * Bounds a search by counting its steps, so that the result does not depend on the machine. A step
 * is about one visit to an array element: a few nanoseconds.
 */
final class Budget {
  private final long steps;
  private long spent;

  Budget(long steps) {
    this.steps = steps;
  }

  /** Throws {@link SearchLimitException} once the steps are used up. */
  void spend(long amount) {
    spent += amount;
    if (spent > steps) {
      throw new SearchLimitException("The search needs more than " + steps + " steps.");
    }
  }

  double shareSpent() {
    return (double) spent / steps;
  }
}
