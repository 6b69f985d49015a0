package io.quern.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quern.core.text.Tokenizer.Kind;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

public class RunScannerTest {
  @Test
  void findsTheSameRunsWhereverTheTextIsCut() throws IOException {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      byte[] bytes = PlainWords.text(random, random.nextInt(120)).getBytes(UTF_8);
      for (int damage = seed % 3 == 0 ? bytes.length / 10 : 0; damage > 0; damage--) {
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      }
      Kind kind = seed % 4 == 0 ? Kind.PADDLE : Kind.WHITESPACE;
      int longest = 4 + random.nextInt(40);
      PlainWords.Found expected = PlainWords.expected(bytes, kind, longest);
      for (int cut = 0; cut <= bytes.length; cut++) {
        int second = Math.min(bytes.length, cut + random.nextInt(9));
        assertThat(
                PlainWords.scanned(
                    bytes, kind, longest, 1 + random.nextInt(1 << random.nextInt(9)), cut, second))
            .as("seed %d, cut %d", seed, cut)
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void splitsAtExactlyPythonsWhitespace() throws IOException {
    StringBuilder all = new StringBuilder();
    IntStream.range(0, Character.MIN_SURROGATE).forEach(c -> all.append('x').appendCodePoint(c));
    byte[] bytes = all.toString().getBytes(UTF_8);
    assertThat(PlainWords.scanned(bytes, Kind.WHITESPACE, 1 << 20, 1 << 16))
        .isEqualTo(PlainWords.expected(bytes, Kind.WHITESPACE, 1 << 20));
    assertThat(IntStream.range(0, 0x110000).filter(Whitespace::is).toArray())
        .isEqualTo(PlainWords.SPACES.chars().toArray());
  }

  /** The entry point for a coverage-guided fuzzer: three bytes of settings, then the text. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length > 3) {
      byte[] bytes = Arrays.copyOfRange(input, 3, input.length);
      Kind kind = input[0] < 0 ? Kind.PADDLE : Kind.WHITESPACE;
      int longest = 4 + (input[0] & 0x7F);
      assertThat(
              PlainWords.scanned(
                  bytes, kind, longest, 1 + (input[1] & 0xFF), (input[2] & 0xFF) % bytes.length))
          .isEqualTo(PlainWords.expected(bytes, kind, longest));
    }
  }
}
