package io.quern.core.bpe;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** GPT-2's way to spell bytes: a visible one as its Latin-1 character, the others from U+0100. */
public final class ByteAlphabet {
  public static final int SIZE = 256;

  private static final char[] CHARACTERS = new char[SIZE];
  private static final int[] BYTES = new int[2 * SIZE];

  static {
    Arrays.fill(BYTES, -1);
    char spare = SIZE;
    for (int value = 0; value < SIZE; value++) {
      boolean visible = (value >= '!' && value <= '~') || (value >= 0xA1 && value != 0xAD);
      CHARACTERS[value] = visible ? (char) value : spare++;
      BYTES[CHARACTERS[value]] = value;
    }
  }

  private ByteAlphabet() {}

  public static String spell(byte... bytes) {
    char[] spelling = new char[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      spelling[i] = CHARACTERS[bytes[i] & 0xFF];
    }
    return new String(spelling);
  }

  /** The bytes that a token spells, or null if it has a character outside the alphabet. */
  public static byte @Nullable [] read(String token) {
    byte[] bytes = new byte[token.length()];
    for (int i = 0; i < bytes.length; i++) {
      char character = token.charAt(i);
      if (character >= BYTES.length || BYTES[character] < 0) {
        return null;
      }
      bytes[i] = (byte) BYTES[character];
    }
    return bytes;
  }

  /** All byte values, by their characters. */
  static int[] inOrder() {
    return Arrays.stream(BYTES).filter(value -> value >= 0).toArray();
  }
}
