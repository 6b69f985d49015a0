package io.quern.core.pieces;

import static io.quern.core.pieces.Characters.NUMBER;
import static io.quern.core.pieces.Characters.kind;
import static io.quern.core.pieces.Characters.width;

/**
 * An expression written out by hand, and the alternatives that several expressions share. A scanner
 * reads each byte at most three times and makes no objects.
 */
abstract class Scanner implements Splitter {
  private static final long serialVersionUID = 1;

  static final String CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";

  // Case folding makes this an s.
  private static final int LONG_S = 0x17F;

  /** The end of the piece that starts at {@code at}. */
  abstract int pieceEnd(byte[] text, int at, int to);

  @Override
  public void split(byte[] text, int from, int to, Spans pieces) {
    while (from < to) {
      int end = pieceEnd(text, from, to);
      pieces.add(from, end);
      from = end;
    }
  }

  @Override
  public final boolean allowsCuts() {
    return true;
  }

  /** The end of {@code 's|'t|'re|'ve|'m|'ll|'d}, or {@code at} if none is there. */
  static int contraction(byte[] text, int at, int to, boolean anyCase) {
    if (text[at] != '\'' || at + 1 >= to) {
      return at;
    }
    int fold = anyCase ? 0x20 : 0;
    int second = at + 2 < to ? text[at + 2] | fold : 0;
    return switch (text[at + 1] | fold) {
      case 's', 't', 'm', 'd' -> at + 2;
      case 'r', 'v' -> second == 'e' ? at + 3 : at;
      case 'l' -> second == 'l' ? at + 3 : at;
      default -> anyCase && Characters.codePoint(text, at + 1) == LONG_S ? at + 3 : at;
    };
  }

  /** {@code \p{N}{1,most}} */
  static int digits(byte[] text, int at, int to, int most) {
    for (int i = 0; i < most && at < to && kind(text, at) == NUMBER; i++) {
      at += width(text[at]);
    }
    return at;
  }

  /** {@code \s+(?!\S)|\s+} in whitespace up to {@code end}: its last character goes with a word. */
  static int spaces(byte[] text, int at, int end, int to) {
    int last = Characters.previous(text, end);
    return end == to || last == at ? end : last;
  }

  /** {@code \s*[\r\n]+|\s+(?!\S)|\s+} */
  static int newlinesOrSpaces(byte[] text, int at, int to) {
    int end = Characters.skipSpaces(text, at, to);
    for (int last = end - 1; last >= at; last--) {
      if (text[last] == '\n' || text[last] == '\r') {
        return last + 1;
      }
    }
    return spaces(text, at, end, to);
  }
}
