package io.quern.core.text;

/** Sums the counts of one bucket at a time, and keeps the words that are common enough. */
public final class WordMerger {
  private final WordTable bucket = new WordTable();
  private final CountHistogram histogram = new CountHistogram();
  private final long minCount;
  private final int mostWords;
  private final long mostBytes;
  private WordList kept = new WordList();
  private boolean overflowed;

  /** Past {@code mostBytes} of kept words it gives up on them, and fills only the histogram. */
  public WordMerger(long minCount, int mostWords, long mostBytes) {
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
      if (count >= minCount && !overflowed) {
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

  /** In rank order. */
  public WordList kept() {
    return kept.ranked(mostWords);
  }
}
