package io.quern.core.pieces;

import static io.quern.core.pieces.Characters.HIGH_BITS;
import static io.quern.core.pieces.Characters.LETTER;
import static io.quern.core.pieces.Characters.NUMBER;
import static io.quern.core.pieces.Characters.ONES;
import static io.quern.core.pieces.Characters.SPACE;
import static io.quern.core.pieces.Characters.SYMBOL;
import static io.quern.core.pieces.Characters.kind;
import static io.quern.core.pieces.Characters.skip;
import static io.quern.core.pieces.Characters.skipLetters;
import static io.quern.core.pieces.Characters.skipSpaces;

/**
 * A run of letters, of digits or of symbols, with the space before it. In <i>plain</i> text, which
 * is ASCII without apostrophes, each cut depends on three bytes only, and many are found at once.
 */
final class Gpt2Scanner extends Scanner {
  private static final long serialVersionUID = 1;

  static final String EXPRESSION =
      "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+";

  // Bit n of a mask is byte n of a window, and the window's end needs a bit too.
  private static final int WINDOW = 56;

  @Override
  public void split(byte[] text, int from, int to, Spans pieces) {
    while (from < to) {
      int end =
          notPlain(Characters.eightBytes(text, from)) == 0
              ? splitPlain(text, from, to, pieces)
              : from;
      if (end == from) {
        end = pieceEnd(text, from, to);
        pieces.add(from, end);
      }
      from = end;
    }
  }

  /** Adds the pieces that end within one window of plain text, and returns where they do. */
  private static int splitPlain(byte[] text, int from, int to, Spans pieces) {
    long letters = 0;
    long digits = 0;
    long spaces = 0;
    long white = 0;
    int length = Math.min(WINDOW, to - from);
    for (int at = 0; at < length; at += Long.BYTES) {
      long bytes = Characters.eightBytes(text, from + at);
      long ascii = bytes & ~HIGH_BITS;
      letters |= gather(within(ascii | (0x20 * ONES), 'a', 'z')) << at;
      digits |= gather(within(ascii, '0', '9')) << at;
      spaces |= gather(within(ascii, ' ', ' ')) << at;
      white |= gather(within(ascii, '\t', '\r')) << at;
      if (notPlain(bytes) != 0) {
        length = Math.min(length, at + (Long.numberOfTrailingZeros(notPlain(bytes)) >>> 3));
        break;
      }
    }
    white |= spaces;
    long changes = (letters ^ (letters << 1)) | (digits ^ (digits << 1)) | (white ^ (white << 1));
    long beforeLast = (1L << (length - 1)) - 1;
    long lastWhite = white & ~(white >>> 1) & beforeLast;
    long cuts = ((changes & ~(spaces << 1)) | lastWhite) & ~1L;
    return pieces.addUpTo(
        from,
        length == to - from ? (cuts & ((1L << length) - 1)) | (1L << length) : cuts & beforeLast);
  }

  /** These two set the high bit of each byte for which they hold. */
  private static long notPlain(long bytes) {
    return (bytes & HIGH_BITS) | within(bytes & ~HIGH_BITS, '\'', '\'');
  }

  private static long within(long ascii, char first, char last) {
    return (ascii + (0x80 - first) * ONES) & ~(ascii + (0x7F - last) * ONES) & HIGH_BITS;
  }

  /** Packs the eight high bits into the lowest byte. */
  private static long gather(long highBits) {
    return (highBits * 0x0002040810204081L) >>> 56;
  }

  @Override
  int pieceEnd(byte[] text, int at, int to) {
    int first = at + (text[at] == ' ' ? 1 : 0);
    int kind = first < to ? kind(text, first) : SPACE;
    if ((kind & LETTER) != 0) {
      return skipLetters(text, first, to, LETTER);
    } else if ((kind & SPACE) != 0) {
      return spaces(text, at, skipSpaces(text, at, to), to);
    }
    int end = contraction(text, at, to, /* anyCase= */ false);
    return end > at ? end : skip(text, first, to, kind == NUMBER ? NUMBER : SYMBOL);
  }
}
