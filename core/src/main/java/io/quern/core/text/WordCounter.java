package io.quern.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/**
 * Counts the words of scanned text, exactly and in 64 bits. It counts runs, and only when it is
 * drained turns each distinct run into words.
 */
public final class WordCounter {
  private static final byte[] UNKNOWN = WordIds.UNKNOWN.getBytes(UTF_8);

  private final WordTable runs = new WordTable();
  private final int[] entries = new int[WordTable.BATCH];
  private final RunSplitter splitter;
  private final @Nullable WordIds dictionary;
  private boolean metInvalid;
  private long invalid;
  private long tooLong;

  /** With a dictionary, every word outside it counts as {@link WordIds#UNKNOWN}. */
  public WordCounter(Tokenizer tokenizer, @Nullable WordIds dictionary) {
    this.splitter = new RunSplitter(tokenizer);
    this.dictionary = dictionary;
  }

  /** Counts the scanner's current buffer. */
  public void add(RunScanner scanner) {
    int known = runs.size();
    for (int first = 0; first < scanner.runs(); first += WordTable.BATCH) {
      int count = Math.min(WordTable.BATCH, scanner.runs() - first);
      runs.internAll(scanner.buffer(), scanner.edges(), first, count, entries);
      for (int i = 0; i < count; i++) {
        runs.add(entries[i], 1);
      }
    }
    for (int entry = known; entry < runs.size() && !metInvalid; entry++) {
      metInvalid = !isUtf8(entry);
    }
  }

  /** Whether any run so far was not UTF-8. Such runs are left out of the counts. */
  public boolean metInvalid() {
    return metInvalid;
  }

  /** The memory in use; growing can take up to twice as much again for a moment. */
  public long bytes() {
    return runs.bytes();
  }

  /** Deals the counts into buckets by a hash of the word, and forgets them. A word may repeat. */
  public WordList[] drain(int buckets) {
    WordList[] lists = WordList.buckets(buckets);
    long[] unknown = {0};
    for (int entry = 0; entry < runs.size(); entry++) {
      long count = runs.value(entry);
      if (metInvalid && !isUtf8(entry)) {
        invalid += count;
        continue;
      }
      RunSplitter.Sink sink =
          (word, length) -> {
            if (dictionary != null && dictionary.find(word, length) < 0) {
              unknown[0] += count;
            } else {
              WordList.deal(lists, word, length, count);
            }
          };
      tooLong += count * splitter.split(runs.key(entry), runs.length(entry), sink);
    }
    if (unknown[0] > 0) {
      WordList.deal(lists, UNKNOWN, UNKNOWN.length, unknown[0]);
    }
    runs.clear();
    return lists;
  }

  /** The runs left out as not UTF-8, in all drains so far. */
  public long invalid() {
    return invalid;
  }

  /** The words left out as too long, in all drains so far. The scanner counts over-long runs. */
  public long tooLong() {
    return tooLong;
  }

  private boolean isUtf8(int entry) {
    return runs.isShortAscii(entry) || splitter.isUtf8(runs.key(entry), runs.length(entry));
  }
}
