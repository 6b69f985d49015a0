package io.quern.jobs.vocab.count;

import io.quern.core.huffman.HuffmanTree;
import io.quern.core.text.CountHistogram;
import io.quern.core.text.WordList;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Memory;
import io.quern.jobs.run.Texts;

/**
 * Judges from the histogram, before any word is collected, whether a vocabulary fits the driver.
 */
public final class VocabularySize {
  // The list and its copy while merging or slicing, and the tree with its broadcast copy.
  private static final int BYTES_PER_WORD = 72;
  private static final int COPIES_OF_TEXT = 3;

  private VocabularySize() {}

  /** Returns the lowest count that a kept word can have. */
  public static long requireFits(CountHistogram histogram, long minCount, int maxSize) {
    long words = 0;
    long bytes = 0;
    long lowest = minCount;
    long fittingMinCount = 0;
    for (CountHistogram.Level level : histogram.levels()) {
      long taken = Math.min(level.words(), maxSize - words);
      if (level.count() < minCount || taken == 0) {
        break;
      }
      words += taken;
      bytes += (long) ((double) level.bytes() / level.words() * taken);
      lowest = level.count();
      if (fittingMinCount == 0
          && (driverBytes(words, bytes) > Memory.available() || !fitsArrays(words, bytes))) {
        fittingMinCount = level.count() + 1;
      }
    }
    String wayOut = "--min-count %d would fit.".formatted(fittingMinCount);
    if (!fitsArrays(words, bytes)) {
      throw JobFailure.badInput(
          "%s are past the limit of 2 GB of text in a vocabulary. %s"
              .formatted(Texts.count(words, "word"), wayOut));
    }
    Memory.requireOnDriver(
        driverBytes(words, bytes), Texts.count(words, "word"), "Or keep fewer: " + wayOut);
    return lowest;
  }

  public static long driverBytes(long words, long bytes) {
    return BYTES_PER_WORD * words + COPIES_OF_TEXT * bytes;
  }

  private static boolean fitsArrays(long words, long bytes) {
    return words <= HuffmanTree.MAX_WORDS && bytes <= WordList.MOST_BYTES;
  }
}
