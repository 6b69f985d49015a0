package io.quern.core.text;

import org.jspecify.annotations.Nullable;

/** Sums the counts of one bucket at a time, and keeps the words that are common enough. */
public final class WordMerger {
  private final WordTable bucket = new WordTable();
  private final CountHistogram histogram = new CountHistogram();
  private final long minCount;
  private final @Nullable WordIds always;
  private final int mostWords;
  private final long mostBytes;
  private WordList kept = new WordList();
  private boolean overflowed;

  /**
   * @param always words to keep however rare they are
   * @param mostBytes past this much of kept words it gives up on them, and fills only the histogram
   */
  public WordMerger(long minCount, @Nullable WordIds always, int mostWords, long mostBytes) {
    this.always = always;
    this.minCount = minCount;
    this.mostWords = mostWords;
    this.mostBytes = mostBytes;
  }

  public void add(WordList counts) {
    counts.addTo(bucket);
  }

  /** Call it once all of a bucket's counts are in. */
  public void finishBucket() {
    for (int entry = 0; entry < bucket.size(); entry++) {
      long count = bucket.value(entry);
      histogram.add(count, bucket.length(entry));
      if (!overflowed && (count >= minCount || isAlwaysKept(entry))) {
        kept.add(bucket.key(entry), 0, bucket.length(entry), count);
      }
    }
    bucket.clear();
    if (kept.size() > 2L * mostWords) {
      kept = kept.ranked(mostWords);
    }
    if (kept.byteCount() + (long) WordList.BYTES_PER_WORD * kept.size() > mostBytes) {
      overflowed = true;
      kept = new WordList();
    }
  }

  /** Of all words, kept or not. */
  public CountHistogram histogram() {
    return histogram;
  }

  public boolean overflowed() {
    return overflowed;
  }

  /** In no order, and up to twice the most that are wanted. */
  public WordList kept() {
    return kept;
  }

  private boolean isAlwaysKept(int entry) {
    return always != null && always.find(bucket.key(entry), bucket.length(entry)) >= 0;
  }
}
