package io.quern.core.flock;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.Arrays;

/**
 * Chooses bin bounds from distinct values and their counts, by LightGBM's rules: zero has a bin to
 * itself, so does any heavy value, and the other bins hold about equal numbers of rows.
 */
final class Cuts {
  /** Anything this near to 0 is zero, as it is to LightGBM when it predicts. */
  static final double ZERO = 1e-35f;

  /** LightGBM's {@code min_data_in_bin}. */
  static final int MIN_ROWS_IN_BIN = 3;

  private final double[] values;
  private final long[] counts;
  private final DoubleArrayList bounds = new DoubleArrayList();

  private Cuts(double[] values, long[] counts) {
    this.values = values;
    this.counts = counts;
  }

  /** At most {@code maxBins} bounds for finite, ascending values, none of which is zero. */
  static double[] bounds(double[] values, long[] counts, int maxBins) {
    return new Cuts(values, counts).cut(maxBins);
  }

  private double[] cut(int maxBins) {
    int negatives = -1 - Arrays.binarySearch(values, 0.0);
    if (negatives > 0) {
      double share = rows(0, negatives) / (double) rows(0, values.length);
      cutSide(0, negatives, Math.max(1, (int) (share * (maxBins - 1))));
      bounds.add(-ZERO);
    }
    int left = maxBins - 1 - bounds.size();
    if (negatives < values.length && left > 0) {
      bounds.add(ZERO);
      cutSide(negatives, values.length, left);
    }
    bounds.add(Double.POSITIVE_INFINITY);
    return bounds.toDoubleArray();
  }

  private void cutSide(int from, int to, int bins) {
    if (to - from > bins) {
      cutEvenly(from, to, (int) Math.max(1, Math.min(bins, rows(from, to) / MIN_ROWS_IN_BIN)));
      return;
    }
    long open = 0;
    for (int i = from; i < to - 1; i++) {
      open += counts[i];
      if (open >= MIN_ROWS_IN_BIN) {
        cutAfter(i);
        open = 0;
      }
    }
  }

  private void cutEvenly(int from, int to, int bins) {
    long lightRows = rows(from, to);
    double heavy = lightRows / (double) bins;
    int lightBins = bins;
    for (int i = from; i < to; i++) {
      if (counts[i] >= heavy) {
        lightRows -= counts[i];
        lightBins--;
      }
    }
    double target = lightRows / (double) lightBins;
    long open = 0;
    for (int i = from, cuts = 0; i < to - 1 && cuts < bins - 1; i++) {
      boolean light = counts[i] < heavy;
      lightRows -= light ? counts[i] : 0;
      open += counts[i];
      if (!light || open >= target || (counts[i + 1] >= heavy && open >= Math.max(1, target / 2))) {
        cutAfter(i);
        cuts++;
        open = 0;
        if (light) {
          target = lightRows / (double) --lightBins;
        }
      }
    }
  }

  private void cutAfter(int i) {
    double middle = Math.nextUp((values[i] + values[i + 1]) / 2);
    bounds.add(middle < values[i + 1] ? middle : values[i]);
  }

  private long rows(int from, int to) {
    return Arrays.stream(counts, from, to).sum();
  }
}
