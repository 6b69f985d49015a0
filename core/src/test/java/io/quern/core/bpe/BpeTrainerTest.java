package io.quern.core.bpe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.quern.core.text.WordList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BpeTrainerTest {
  private static final BpeTrainer.Grouping BY_LENGTH = (text, from, to) -> (to - from) % 2;

  @Test
  void equalsThePlainRule() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      String letters = "ab \u00E9c".substring(0, 1 + random.nextInt(5));
      // Small counts make ties, and large ones pass 2^32.
      long highest = seed % 3 == 0 ? 1L << 40 : 3;
      Map<String, Long> spelled = new HashMap<>();
      List<WordList> lists = List.of(new WordList(), new WordList());
      for (int i = random.nextInt(30); i > 0; i--) {
        String piece = word(random, letters, 1 + random.nextInt(seed % 10 == 0 ? 400 : 12));
        long count = 1 + random.nextLong(highest);
        spelled.merge(ByteAlphabet.spell(piece.getBytes(UTF_8)), count, Long::sum);
        lists.get(i % 2).add(piece, count);
      }
      List<String> specials = seed % 2 == 0 ? List.of("<s>", "ab", "aaa") : List.of();
      int size = 260 + random.nextInt(100);
      PlainBpe expected = new PlainBpe(spelled, specials, size);
      Training found = BpeTrainer.train(lists, specials, size, BY_LENGTH);

      assertThat(merges(found)).as("seed %d", seed).isEqualTo(expected.merges);
      assertThat(found.merges().stream().map(Training.Merge::count).toList())
          .isEqualTo(expected.mergeCounts);
      assertThat(IntStream.range(0, found.tokens().size()).mapToObj(found::spelling).toList())
          .isEqualTo(expected.tokens);
      assertThat(found.counts())
          .containsExactly(
              expected.tokens.stream()
                  .mapToLong(token -> expected.tokenCounts.getOrDefault(token, 0L))
                  .toArray());
    }
  }

  @Test
  void aCountPastThirtyTwoBitsOutranksASmallerOne() {
    WordList pieces = new WordList();
    pieces.add("th", (1L << 32) + 1);
    pieces.add("ab", 1000);
    Training found = BpeTrainer.train(List.of(pieces), List.of(), 1000, BY_LENGTH);
    assertThat(merges(found)).containsExactly(List.of("t", "h"), List.of("a", "b"));
    assertThat(found.merges().get(0).count()).isEqualTo(4_294_967_297L);
  }

  @Test
  void givesEachGroupsTokensOnTheWay() {
    WordList pieces = new WordList();
    pieces.add("abc", 5);
    pieces.add("ab", 2);
    Training found = BpeTrainer.train(List.of(pieces), List.of(), 1000, BY_LENGTH);
    assertThat(found.stages()).extracting(Training.Stage::size).containsExactly(256, 258);
    assertThat(found.stages().get(0).tokensByGroup()).startsWith(4, 15);
    assertThat(found.stages().get(1).tokensByGroup()).startsWith(2, 5);
  }

  /** Going through either piece once for each merge would take hours. */
  @Test
  void learnsFromVeryLongPieces() {
    WordList pieces = new WordList();
    pieces.add("x".repeat(1 << 20), 1);
    pieces.add(word(new Random(0), "ACGT", 1 << 20), 1);
    Training found = BpeTrainer.train(List.of(pieces), List.of(), 50_000, BY_LENGTH);
    assertThat(found.tokens()).hasSize(50_000);
    assertThat(
            IntStream.range(0, 50_000)
                .mapToLong(id -> found.counts()[id] * found.tokens().get(id).length)
                .sum())
        .isEqualTo(2 << 20);
  }

  @Test
  void refusesASpecialTokenThatIsAnotherToken() {
    for (List<String> specials : List.of(List.of("a"), List.of(""), List.of("<s>", "<s>"))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> BpeTrainer.train(List.of(), specials, 300, BY_LENGTH))
          .withMessageContaining("Not a new token");
    }
  }

  static String word(Random random, String letters, int length) {
    return random
        .ints(length, 0, letters.length())
        .mapToObj(i -> letters.substring(i, i + 1))
        .collect(Collectors.joining());
  }

  static List<List<String>> merges(Training training) {
    return training.merges().stream()
        .map(merge -> List.of(training.spelling(merge.left()), training.spelling(merge.right())))
        .toList();
  }
}
