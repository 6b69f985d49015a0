package io.quern.core.bpe;

import java.util.Arrays;

/**
 * Every pair of neighbouring tokens met so far, numbered as made. A pair is three longs, so that
 * one cache miss brings all of it, in pages, so that growing copies nothing:
 *
 * <pre>
 *   | count | left id : right id | start : length of its list of places |
 * </pre>
 */
final class PairTable {
  static final int BYTES_PER_PAIR = 3 * Long.BYTES;

  private static final int PAGE_BITS = 13;
  private static final int PAGE = 1 << PAGE_BITS;

  private long[][] pages = new long[16][];
  private int size;

  int size() {
    return size;
  }

  int add(int left, int right) {
    if (size % PAGE == 0) {
      if (size / PAGE == pages.length) {
        pages = Arrays.copyOf(pages, 2 * pages.length);
      }
      pages[size / PAGE] = new long[3 * PAGE];
    }
    page(size)[at(size) + 1] = (long) left << 32 | right;
    return size++;
  }

  long count(int pair) {
    return page(pair)[at(pair)];
  }

  /** Both ids, as a number that orders pairs by left id and then by right. */
  long ids(int pair) {
    return page(pair)[at(pair) + 1];
  }

  int left(int pair) {
    return (int) (ids(pair) >>> 32);
  }

  int right(int pair) {
    return (int) ids(pair);
  }

  int listStart(int pair) {
    return (int) (page(pair)[at(pair) + 2] >>> 32);
  }

  int listLength(int pair) {
    return (int) page(pair)[at(pair) + 2];
  }

  void setList(int pair, int start, int length) {
    page(pair)[at(pair) + 2] = (long) start << 32 | length;
  }

  /** Counts an occurrence of a pair whose list is not yet laid out, and asks for room in it. */
  void gain(int pair, long weight) {
    long[] page = page(pair);
    page[at(pair)] += weight;
    page[at(pair) + 2]++;
  }

  /** Uncounts an occurrence. Its place stays in the list. */
  void lose(int pair, long weight) {
    page(pair)[at(pair)] -= weight;
  }

  /** Lengthens a pair's list by one, and returns where the new place goes. */
  int extendList(int pair) {
    long list = page(pair)[at(pair) + 2]++;
    return (int) (list >>> 32) + (int) list;
  }

  private long[] page(int pair) {
    return pages[pair >>> PAGE_BITS];
  }

  private static int at(int pair) {
    return 3 * (pair & (PAGE - 1));
  }
}
