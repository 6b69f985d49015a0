package io.quern.core.flock;

import java.util.DoubleSummaryStatistics;

/**
 * How varied one feature's values are, apart from 0, 1 and missing, as far as its sample shows.
 *
 * @param rows the rows that hold such a value
 * @param distinctShare the distinct values for each sampled row
 * @param wholeRange how many whole numbers lie from the least value to the greatest; NaN if any
 *     value is not a whole number
 */
public record Spread(long rows, double distinctShare, double wholeRange) {
  /** Takes O(sample) time. */
  public static Spread of(BinFinder finder, int feature) {
    FeatureSample sample = finder.sampleOrEmpty(feature);
    if (sample.levels.total > 0) {
      return new Spread(sample.levels.total, sample.levels.distinctShare(), Double.NaN);
    }
    sample.numbers.trim(finder.capacity());
    DoubleSummaryStatistics range =
        sample.numbers.values().mapToDouble(value -> value).summaryStatistics();
    boolean whole = sample.numbers.values().allMatch(value -> value == Math.rint(value));
    return new Spread(
        sample.numbers.total,
        sample.numbers.distinctShare(),
        whole ? range.getMax() - range.getMin() + 1 : Double.NaN);
  }

  /** The characters of a feature's levels that the finder holds, counted in O(levels) time. */
  public static long levelCharacters(BinFinder finder, int feature) {
    return finder.sampleOrEmpty(feature).levels.values().mapToLong(String::length).sum();
  }
}
