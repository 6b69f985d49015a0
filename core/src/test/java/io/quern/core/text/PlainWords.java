package io.quern.core.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The scanner's answers by regular expression, over bytes read as Latin-1, and text to try it on.
 */
final class PlainWords {
  static final String SPACES =
      "\t\n\u000B\f\r\u001C\u001D\u001E\u001F \u0085\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u2028\u2029\u202F\u205F\u3000";

  private static final Pattern WHITESPACE =
      Pattern.compile(
          SPACES
              .chars()
              .mapToObj(c -> Pattern.quote(asBytes(Character.toString(c))))
              .collect(Collectors.joining("|")));
  private static final Pattern PADDLE = Pattern.compile("[ \n\r]");
  private static final List<String> LETTERS =
      List.of(
          "a",
          "b",
          "B",
          "é",
          "e\u0301",
          "\u200B",
          "\u3001",
          "\u0000",
          "\u001B",
          "😀",
          "ﬁ",
          "¨",
          "abcdefghijklmno",
          "\u0120");

  /** What a scan found: "offset:bytes" for each run, and the offset of each line feed. */
  record Found(List<String> runs, List<Long> lineFeeds, long tooLong) {}

  private PlainWords() {}

  static String text(Random random, int parts) {
    StringBuilder text = new StringBuilder();
    int wordLength = 2 + random.nextInt(8);
    for (int i = 0; i < parts; i++) {
      if (random.nextInt(wordLength) > 0) {
        text.append(LETTERS.get(random.nextInt(1 + random.nextInt(LETTERS.size()))));
      } else {
        text.append(
            random.nextBoolean()
                ? " \n".charAt(random.nextInt(2))
                : SPACES.charAt(random.nextInt(SPACES.length())));
      }
    }
    return text.toString();
  }

  static Found expected(byte[] bytes, Tokenizer.Kind kind, int longest) {
    String text = new String(bytes, ISO_8859_1) + " ";
    List<String> runs = new ArrayList<>();
    List<Long> lineFeeds = new ArrayList<>();
    long tooLong = 0;
    Matcher separator = (kind == Tokenizer.Kind.PADDLE ? PADDLE : WHITESPACE).matcher(text);
    for (int from = 0; separator.find(); from = separator.end()) {
      if (separator.start() - from > longest) {
        tooLong++;
      } else if (separator.start() > from) {
        runs.add(from + ":" + text.substring(from, separator.start()));
      }
      if (separator.group().equals("\n")) {
        lineFeeds.add((long) separator.start());
      }
    }
    return new Found(runs, lineFeeds, tooLong);
  }

  /** Scans the ranges between the cuts, one after the other. */
  static Found scanned(byte[] bytes, Tokenizer.Kind kind, int longest, int readBytes, int... cuts)
      throws IOException {
    RunScanner scanner = new RunScanner(Tokenizer.of(kind), longest, readBytes);
    List<String> runs = new ArrayList<>();
    List<Long> lineFeeds = new ArrayList<>();
    for (int range = 0; range <= cuts.length; range++) {
      int start = range == 0 ? 0 : cuts[range - 1];
      int origin = Math.max(0, start - RunScanner.LOOK_BACK);
      scanner.open(
          new ByteArrayInputStream(bytes, origin, bytes.length - origin),
          origin,
          start,
          range == cuts.length ? bytes.length : cuts[range]);
      while (scanner.next()) {
        for (int i = 0; i < scanner.runs(); i++) {
          int from = scanner.edges()[2 * i];
          runs.add(
              (scanner.base() + from)
                  + ":"
                  + new String(
                      scanner.buffer(), from, scanner.edges()[2 * i + 1] - from, ISO_8859_1));
        }
        for (int i = 0; i < scanner.lineFeedCount(); i++) {
          lineFeeds.add(scanner.base() + scanner.lineFeeds()[i]);
        }
      }
    }
    return new Found(runs, lineFeeds, scanner.tooLong());
  }

  static RunScanner open(Tokenizer tokenizer, byte[] bytes, int readBytes) {
    RunScanner scanner = new RunScanner(tokenizer, 1 << 20, readBytes);
    scanner.open(new ByteArrayInputStream(bytes), 0, 0, Long.MAX_VALUE);
    return scanner;
  }

  private static String asBytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }
}
