package io.quern.core.huffman;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.quern.testing.Shared;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HuffmanTreeTest {
  @Test
  void sortingGivesEachWordTheCodeOfItsRank() {
    HuffmanTree sorted = HuffmanTree.of(new long[] {9, 4, 4, 2, 1});
    HuffmanTree tree = HuffmanTree.sorting(new long[] {4, 1, 9, 2, 4});
    int[] ranks = {1, 4, 0, 3, 2};
    for (int word = 0; word < ranks.length; word++) {
      assertThat(tree.code(word)).isEqualTo(sorted.code(ranks[word]));
      assertThat(tree.path(word)).isEqualTo(sorted.path(ranks[word]));
    }
  }

  @Test
  void isAPrefixCodeAsShortAsAHeapMakes() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      long[] counts =
          random
              .longs(2 + random.nextInt(200), 0, 2L << random.nextInt(50))
              .map(count -> -count)
              .sorted()
              .map(count -> -count)
              .toArray();
      HuffmanTree tree = HuffmanTree.of(counts);

      long weighted =
          IntStream.range(0, tree.size()).mapToLong(w -> counts[w] * tree.length(w)).sum();
      assertThat(weighted).as("seed %d", seed).isEqualTo(byHeap(counts));
      List<String> codes =
          IntStream.range(0, tree.size()).mapToObj(w -> bits(tree, w)).sorted().toList();
      for (int i = 1; i < codes.size(); i++) {
        assertThat(codes.get(i)).as("seed %d", seed).doesNotStartWith(codes.get(i - 1));
      }
    }
  }

  @Test
  void equalsWord2vecForItsWordOrder() {
    List<String[]> rows =
        Shared.lines("golden/vocab/word2vec.tree.tsv.gz").stream()
            .map(l -> l.split("\t", -1))
            .toList();
    HuffmanTree tree =
        HuffmanTree.inGivenOrder(rows.stream().mapToLong(row -> Long.parseLong(row[1])).toArray());

    assertThat(tree.size()).isEqualTo(527);
    for (int word = 0; word < tree.size(); word++) {
      assertThat(bits(tree, word)).isEqualTo(rows.get(word)[2].replace(" ", ""));
      assertThat(tree.path(word))
          .isEqualTo(
              Arrays.stream(rows.get(word)[3].split("[ ,]")).mapToInt(Integer::parseInt).toArray());
    }
  }

  @Test
  void aTieGoesToTheInnerNode() {
    HuffmanTree tree = HuffmanTree.of(new long[] {2, 1, 1});
    assertThat(List.of(bits(tree, 0), bits(tree, 1), bits(tree, 2)))
        .containsExactly("1", "01", "00");
    assertThat(tree.path(2)).containsExactly(1, 0);
  }

  @Test
  void oneWordHasAnEmptyCodeAndTwoHaveOneBit() {
    assertThat(HuffmanTree.of(new long[] {7}).code(0)).isEmpty();
    assertThat(HuffmanTree.of(new long[] {7}).path(0)).isEmpty();
    HuffmanTree two = HuffmanTree.of(new long[] {7, 3});
    assertThat(List.of(bits(two, 0), bits(two, 1))).containsExactly("1", "0");
    assertThat(two.path(1)).containsExactly(0);
  }

  @Test
  void codesMayPassSixtyFourBits() {
    long[] fibonacci = new long[80];
    Arrays.fill(fibonacci, 1);
    for (int i = fibonacci.length - 3; i >= 0; i--) {
      fibonacci[i] = fibonacci[i + 1] + fibonacci[i + 2];
    }
    HuffmanTree tree = HuffmanTree.of(fibonacci);
    assertThat(tree.code(79)).hasSize(79);
    assertThat(tree.path(79)).startsWith(78).endsWith(0);
  }

  @Test
  void refusesCountsThatCannotBeCoded() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HuffmanTree.of(new long[0]))
        .withMessageContaining("not 0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HuffmanTree.of(new long[] {1, 2}))
        .withMessageContaining("rise");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HuffmanTree.of(new long[] {1, -2}))
        .withMessageContaining("negative");
  }

  private static String bits(HuffmanTree tree, int word) {
    return Arrays.toString(tree.code(word)).replaceAll("[^01]", "");
  }

  private static long byHeap(long[] counts) {
    PriorityQueue<Long> heap = new PriorityQueue<>(Arrays.stream(counts).boxed().toList());
    long total = 0;
    while (heap.size() > 1) {
      long merged = heap.remove() + heap.remove();
      total += merged;
      heap.add(merged);
    }
    return total;
  }
}
