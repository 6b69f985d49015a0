package io.quern.core.strata;

import it.unimi.dsi.fastutil.longs.LongHeapPriorityQueue;
import java.util.Arrays;
import org.apache.commons.math3.random.MersenneTwister;

/**
 * Iterative stratification of groups as PTB-XL does it, to the last tie and random draw.
 *
 * <p>Targets are doubles that are compared with {@code ==} and lowered by 1 at a time, because any
 * other rounding gives other folds.
 */
final class IterativeStratification {
  private final Groups groups;
  private final Counts labels;
  private final MersenneTwister random;
  private final int[] folds;
  private final long[] remaining;
  private final double[] sizeTargets;
  private final double[][] labelTargets;
  private final int[] tied;

  /** Holds (remaining occurrences, label) in one long. An entry is stale once its count falls. */
  private final LongHeapPriorityQueue rarest = new LongHeapPriorityQueue();

  private final int labelBits;
  private long remainingSize;

  IterativeStratification(Groups groups, double[] shares, int seed) {
    this.groups = groups;
    labels = groups.labels;
    random = new MersenneTwister(seed);
    folds = new int[groups.count()];
    Arrays.fill(folds, Stratifier.UNASSIGNED);
    remaining = labels.totals();
    remainingSize = Arrays.stream(groups.sizes).sum();
    sizeTargets = scaled(shares, remainingSize);
    labelTargets = new double[remaining.length][];
    Arrays.setAll(labelTargets, label -> scaled(shares, remaining[label]));
    tied = new int[shares.length];
    labelBits = Integer.SIZE - Integer.numberOfLeadingZeros(remaining.length);
  }

  private static double[] scaled(double[] shares, long total) {
    return Arrays.stream(shares).map(share -> share * total).toArray();
  }

  int[] run() {
    int[][] holders = labels.holders(group -> true);
    long[] queued = new long[remaining.length];
    for (int label = 0; label < remaining.length; label++) {
      requeue(label, queued);
    }
    while (remainingSize > 0 && !rarest.isEmpty()) {
      long head = rarest.dequeueLong();
      int label = (int) (head & ((1L << labelBits) - 1));
      if (remaining[label] == head >>> labelBits) {
        int[] visited = visitOrder(holders[label], label);
        for (int group : visited) {
          place(group, neediestFold(labelTargets[label]));
        }
        for (int group : visited) {
          for (int entry = labels.starts[group]; entry < labels.starts[group + 1]; entry++) {
            requeue(labels.features[entry], queued);
          }
        }
      }
    }
    return folds;
  }

  private void requeue(int label, long[] queued) {
    if (remaining[label] > 0 && remaining[label] != queued[label]) {
      queued[label] = remaining[label];
      rarest.enqueue(Math.multiplyExact(remaining[label], 1L << labelBits) | label);
    }
  }

  /** The unassigned holders by falling count of the label, then by falling index. */
  private int[] visitOrder(int[] holders, int label) {
    return Arrays.stream(holders)
        .filter(group -> folds[group] == Stratifier.UNASSIGNED)
        .mapToLong(group -> ~((long) labels.count(group, label) << 32 | group))
        .sorted()
        .mapToInt(key -> (int) ~key)
        .toArray();
  }

  private int neediestFold(double[] targets) {
    int ties = 1;
    tied[0] = 0;
    for (int fold = 1; fold < targets.length; fold++) {
      int best = tied[0];
      boolean sameNeed = targets[fold] == targets[best];
      if (targets[fold] > targets[best] || (sameNeed && sizeTargets[fold] > sizeTargets[best])) {
        tied[0] = fold;
        ties = 1;
      } else if (sameNeed && sizeTargets[fold] == sizeTargets[best]) {
        tied[ties++] = fold;
      }
    }
    return tied[ties == 1 ? 0 : draw(ties)];
  }

  /** numpy's bounded draw: mask one output, and try again while it is too large. */
  private int draw(int bound) {
    int mask = -1 >>> Integer.numberOfLeadingZeros(bound - 1);
    int value;
    do {
      value = random.nextInt() & mask;
    } while (value >= bound);
    return value;
  }

  private void place(int group, int fold) {
    folds[group] = fold;
    sizeTargets[fold] -= (double) groups.sizes[group];
    remainingSize -= groups.sizes[group];
    for (int entry = labels.starts[group]; entry < labels.starts[group + 1]; entry++) {
      int label = labels.features[entry];
      remaining[label] -= labels.counts[entry];
      for (int i = 0; i < labels.counts[entry]; i++) {
        labelTargets[label][fold] -= 1;
      }
    }
  }
}
