package io.quern.core.pieces;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.util.VersionInfo;
import java.util.Arrays;

/**
 * Hugging Face's expression engine knows Unicode 16, so to it a later letter is a symbol. Our
 * tables are newer, and are asked about a stand-in of the same width.
 */
final class Unicode16 {
  private static final VersionInfo VERSION = VersionInfo.getInstance(16);

  // The one character whose category has changed since, from a small letter to one without case.
  private static final int PHARYNGEAL_FRICATIVE = 0x295;

  private Unicode16() {}

  static int standIn(int codePoint) {
    if (codePoint == PHARYNGEAL_FRICATIVE) {
      return codePoint + 1;
    } else if (codePoint < 0x800 || UCharacter.getAge(codePoint).compareTo(VERSION) <= 0) {
      return codePoint;
    }
    return Character.isBmpCodePoint(codePoint) ? 0xFFFF : Character.MAX_CODE_POINT; // Unassigned.
  }

  /** A copy of a stretch of UTF-8, with stand-ins. */
  static byte[] standIns(byte[] text, int from, int to) {
    byte[] copy = Arrays.copyOfRange(text, from, to);
    for (int at = 0; at < copy.length; at += Characters.width(copy[at])) {
      int codePoint = Characters.codePoint(copy, at);
      if (standIn(codePoint) != codePoint) {
        byte[] bytes = Character.toString(standIn(codePoint)).getBytes(UTF_8);
        System.arraycopy(bytes, 0, copy, at, bytes.length);
      }
    }
    return copy;
  }
}
