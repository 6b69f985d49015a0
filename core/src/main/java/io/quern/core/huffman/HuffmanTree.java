package io.quern.core.huffman;

import io.quern.core.PublicApi;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.io.Serializable;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * An optimal prefix code over words numbered from 0, by the two-queue method.
 *
 * <p>Leaves are taken from the last word back, and inner nodes in the order made. A tie goes to the
 * inner node; the first of a pair gets bit 0. Inner nodes are numbered as made, so the root is
 * {@code size() - 2}. For the same word order this is word2vec's tree.
 *
 * <p>Exact. Takes O(V) time, keeps 12 bytes a word and needs 8 more while it is built.
 */
@PublicApi
public final class HuffmanTree implements Serializable {
  private static final long serialVersionUID = 1;

  /** A link packs an inner node and a bit into one int. */
  public static final int MAX_WORDS = 1 << 30;

  // A link is (parent << 1 | bit).
  private final int[] leafLinks;
  private final int[] innerLinks;
  private final int[] innerDepths;

  private HuffmanTree(int[] leafLinks, int[] innerLinks, int[] innerDepths) {
    this.leafLinks = leafLinks;
    this.innerLinks = innerLinks;
    this.innerDepths = innerDepths;
  }

  /**
   * Builds the tree for counts in falling order.
   *
   * @throws IllegalArgumentException if there are no counts, or they rise, or one is negative
   * @throws ArithmeticException if their sum passes 2^63
   */
  public static HuffmanTree of(long[] counts) {
    for (int word = 1; word < counts.length; word++) {
      if (counts[word] > counts[word - 1]) {
        throw new IllegalArgumentException(
            "Counts must not rise, but word %d has %d after %d."
                .formatted(word, counts[word], counts[word - 1]));
      }
    }
    return inGivenOrder(counts);
  }

  /**
   * Builds the optimal tree for counts in any order, in O(V log V) time. It is the tree {@link #of}
   * the words by falling count, with equal counts in their given order.
   */
  public static HuffmanTree sorting(long[] counts) {
    int[] order = IntStream.range(0, counts.length).toArray();
    IntArrays.mergeSort(order, (a, b) -> Long.compare(counts[b], counts[a]));
    HuffmanTree sorted =
        inGivenOrder(IntStream.of(order).mapToLong(word -> counts[word]).toArray());
    int[] leafLinks = new int[counts.length];
    for (int rank = 0; rank < order.length; rank++) {
      leafLinks[order[rank]] = sorted.leafLinks[rank];
    }
    return new HuffmanTree(leafLinks, sorted.innerLinks, sorted.innerDepths);
  }

  /**
   * Builds the tree for counts in any order, as word2vec does for its unsorted first entry. The
   * code is valid, but optimal only if the counts fall.
   */
  public static HuffmanTree inGivenOrder(long[] counts) {
    check(counts);
    int inner = counts.length - 1;
    int[] leafLinks = new int[counts.length];
    int[] innerLinks = new int[inner];
    long[] weights = new long[inner];
    int nextLeaf = counts.length - 1;
    int nextInner = 0;
    for (int made = 0; made < inner; made++) {
      long weight = 0;
      for (int bit = 0; bit < 2; bit++) {
        if (nextLeaf >= 0 && (nextInner == made || counts[nextLeaf] < weights[nextInner])) {
          weight = Math.addExact(weight, counts[nextLeaf]);
          leafLinks[nextLeaf--] = made << 1 | bit;
        } else {
          weight = Math.addExact(weight, weights[nextInner]);
          innerLinks[nextInner++] = made << 1 | bit;
        }
      }
      weights[made] = weight;
    }
    int[] depths = new int[inner];
    for (int node = inner - 2; node >= 0; node--) {
      depths[node] = depths[innerLinks[node] >>> 1] + 1;
    }
    return new HuffmanTree(leafLinks, innerLinks, depths);
  }

  private static void check(long[] counts) {
    if (counts.length == 0 || counts.length > MAX_WORDS) {
      throw new IllegalArgumentException(
          "A tree needs 1 to %d words, not %d.".formatted(MAX_WORDS, counts.length));
    }
    for (long count : counts) {
      if (count < 0) {
        throw new IllegalArgumentException("A count must not be negative: " + count);
      }
    }
  }

  /** The number of words. */
  public int size() {
    return leafLinks.length;
  }

  /** The length of a word's code and path, in O(1). It is 0 in a tree of one word. */
  public int length(int word) {
    Objects.checkIndex(word, size());
    return size() == 1 ? 0 : innerDepths[leafLinks[word] >>> 1] + 1;
  }

  /** The bit taken at each inner node, from the root down. */
  public byte[] code(int word) {
    byte[] code = new byte[length(word)];
    int link = leafLinks[word];
    for (int level = code.length - 1; level >= 0; level--) {
      code[level] = (byte) (link & 1);
      link = innerLinks[link >>> 1];
    }
    return code;
  }

  /** The inner nodes above a word, from the root down. */
  public int[] path(int word) {
    int[] path = new int[length(word)];
    int link = leafLinks[word];
    for (int level = path.length - 1; level >= 0; level--) {
      path[level] = link >>> 1;
      link = innerLinks[link >>> 1];
    }
    return path;
  }
}
