package io.quern.bench;

import io.quern.core.huffman.HuffmanTree;
import java.lang.management.ManagementFactory;
import java.util.stream.LongStream;

/**
 * Builds the tree and every code and path for WORDS words with Zipf counts, once and cold, as a job
 * does. Prints the CPU seconds and the weighted length.
 */
public final class HuffmanPaths {
  private HuffmanPaths() {}

  public static void main(String[] arguments) {
    long words = Long.parseLong(arguments[0]);
    long[] counts = LongStream.rangeClosed(1, words).map(rank -> 5 * words / rank).toArray();
    long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    HuffmanTree tree = HuffmanTree.of(counts);
    long weighted = 0;
    long checksum = 0;
    for (int word = 0; word < counts.length; word++) {
      byte[] code = tree.code(word);
      int[] path = tree.path(word);
      weighted += counts[word] * code.length;
      checksum += code[code.length - 1] + path[path.length - 1];
    }
    double seconds = (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9;
    System.out.println(seconds + " " + weighted + " " + checksum);
  }
}
