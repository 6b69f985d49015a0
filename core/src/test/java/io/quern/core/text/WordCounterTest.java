package io.quern.core.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quern.core.text.Tokenizer.Kind;
import io.quern.core.text.Tokenizer.Normalization;
import java.io.IOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WordCounterTest {
  private static final Tokenizer PLAIN = Tokenizer.of(Kind.WHITESPACE);

  @Test
  void ranksAsAMapAndASortDo() throws IOException {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      String text = PlainWords.text(random, 1 << (seed % 17));
      boolean folds = seed % 2 == 0;
      int minCount = 1 + random.nextInt(2);
      int most = 1 + random.nextInt(1 << random.nextInt(14));

      String folded =
          folds ? Normalizer.normalize(text, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT) : text;
      List<String> expected =
          Arrays.stream(folded.split("[" + PlainWords.SPACES + "]"))
              .filter(word -> !word.isEmpty())
              .collect(Collectors.groupingBy(word -> word, Collectors.counting()))
              .entrySet()
              .stream()
              .filter(word -> word.getValue() >= minCount)
              .sorted(
                  Comparator.comparing((Map.Entry<String, Long> word) -> -word.getValue())
                      .thenComparing(
                          word -> word.getKey().getBytes(UTF_8), Arrays::compareUnsigned))
              .limit(most)
              .map(Object::toString)
              .toList();
      Tokenizer tokenizer = folds ? PLAIN.lowercased().normalized(Normalization.NFKC) : PLAIN;
      assertThat(
              count(
                  new WordCounter(tokenizer, null),
                  tokenizer,
                  text.getBytes(UTF_8),
                  minCount,
                  most))
          .as("seed %d", seed)
          .isEqualTo(expected);
    }
  }

  @Test
  void wordsFollowUnicodeBoundariesWithoutPunctuation() throws IOException {
    assertThat(count(Tokenizer.of(Kind.WORDS), "“Don't,” (said) 3.14 — said… 我们喜欢学习。"))
        .containsExactly("said=2", "3.14=1", "Don't=1", "喜欢=1", "学习=1", "我们=1");
  }

  @Test
  void paddleDeletesAllButLowerCaseLetters() throws IOException {
    assertThat(count(Tokenizer.of(Kind.PADDLE), "The Paris café a\tb\r1 x\u00A0y"))
        .containsExactly("ab=1", "aris=1", "caf=1", "he=1", "xy=1");
  }

  @Test
  void aBomIsNotPartOfAWord() throws IOException {
    assertThat(count(PLAIN, "\uFEFFone\n\uFEFFone \uFEFF one\uFEFF \uFEFF\uFEFFone\uFEFF\uFEFF"))
        .containsExactly("one=4");
  }

  @Test
  void caseFoldingDropsSoftHyphensAndDirectionMarks() throws IOException {
    assertThat(
            count(
                PLAIN.normalized(Normalization.NFKC_CASEFOLD),
                "Stra\u00DFe stras\u00ADse \u200ESTRASSE\u200F \u00AD \u202A"))
        .containsExactly("strasse=3");
  }

  @Test
  void skipsAndCountsInvalidAndOverlongWords() throws IOException {
    WordCounter counter = new WordCounter(PLAIN, null);
    String longest = "x".repeat(Tokenizer.LONGEST_WORD);
    byte[] text =
        ("café ok café \u00ED\u00A0\u0080 " + longest + " " + longest + "x").getBytes(ISO_8859_1);
    assertThat(count(counter, PLAIN, text, 1, 9)).containsExactly("ok=1", longest + "=1");
    assertThat(List.of(counter.invalid(), counter.tooLong())).containsExactly(3L, 1L);
  }

  @Test
  void sumsPastThirtyTwoBits() {
    WordList block = new WordList();
    block.add("a", 3_000_000_000L);
    block.add("a", 3_000_000_000L);
    WordMerger merger = new WordMerger(1, null, 1, Long.MAX_VALUE);
    merger.add(block);
    merger.finishBucket();
    assertThat(List.of(merger.kept().count(0), merger.histogram().tokens()))
        .containsOnly(6_000_000_000L);
  }

  @Test
  void encodesEachLineAsALookUpDoes() throws IOException {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      String text = PlainWords.text(random, 3000) + "\n";
      List<String> known =
          Whitespace.split(text).stream().distinct().filter(word -> random.nextBoolean()).toList();
      WordList words = new WordList();
      known.forEach(word -> words.add(word, 1));
      int unknownId = seed % 2 == 0 ? LineEncoder.DROP : known.size();

      List<String> expected = new ArrayList<>();
      long offset = 0;
      for (String line : text.substring(0, text.length() - 1).split("\n", -1)) {
        expected.add(
            offset
                + " "
                + Whitespace.split(line).stream()
                    .map(word -> known.contains(word) ? known.indexOf(word) : unknownId)
                    .filter(id -> id >= 0)
                    .toList());
        offset += line.getBytes(UTF_8).length + 1;
      }
      LineEncoder encoder =
          new LineEncoder(PLAIN, new WordIds(words), unknownId, 1 << 20, random.nextInt(5000));
      List<String> rows = new ArrayList<>();
      for (RunScanner scanner =
              PlainWords.open(PLAIN, text.getBytes(UTF_8), 1 + random.nextInt(2000));
          scanner.next(); ) {
        encoder.addLines(scanner, (at, ids) -> rows.add(at + " " + Arrays.toString(ids)));
      }
      assertThat(rows).as("seed %d", seed).isEqualTo(expected);
      assertThat(encoder.known())
          .isEqualTo(Whitespace.split(text).stream().filter(known::contains).count());
      assertThat(encoder.known() + encoder.unknown()).isEqualTo(Whitespace.split(text).size());
    }
  }

  private static List<String> count(Tokenizer tokenizer, String text) throws IOException {
    return count(new WordCounter(tokenizer, null), tokenizer, text.getBytes(UTF_8), 1, 99);
  }

  /** Drains often, and merges two reducers' buckets, as the job does. */
  private static List<String> count(
      WordCounter counter, Tokenizer tokenizer, byte[] text, int minCount, int most)
      throws IOException {
    List<WordList[]> drains = new ArrayList<>();
    for (RunScanner scanner = PlainWords.open(tokenizer, text, 5000); scanner.next(); ) {
      counter.add(scanner);
      if (counter.bytes() > 100_000) {
        drains.add(counter.drain(6));
      }
    }
    drains.add(counter.drain(6));
    List<WordMerger> reducers =
        List.of(
            new WordMerger(minCount, null, most, Long.MAX_VALUE),
            new WordMerger(minCount, null, most, Long.MAX_VALUE));
    for (int bucket = 0; bucket < 6; bucket++) {
      for (WordList[] drain : drains) {
        reducers.get(bucket % 2).add(drain[bucket]);
      }
      reducers.get(bucket % 2).finishBucket();
    }
    WordList kept =
        reducers.get(0).kept().ranked(most).mergedWith(reducers.get(1).kept().ranked(most), most);
    return IntStream.range(0, kept.size())
        .mapToObj(i -> kept.word(i) + "=" + kept.count(i))
        .toList();
  }
}
