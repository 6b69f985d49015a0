package io.quern.core.text;

import java.util.ArrayList;
import java.util.List;

/** The characters at which Python's {@code str.split} splits. Trainers read word lists with it. */
public final class Whitespace {
  private Whitespace() {}

  static boolean is(int c) {
    return switch (c) {
      case 0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000 -> true;
      default ->
          (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= ' ') || (c >= 0x2000 && c <= 0x200A);
    };
  }

  public static List<String> split(String text) {
    List<String> parts = new ArrayList<>();
    int from = 0;
    for (int at = 0; at <= text.length(); at++) {
      if (at == text.length() || is(text.charAt(at))) {
        if (at > from) {
          parts.add(text.substring(from, at));
        }
        from = at + 1;
      }
    }
    return parts;
  }
}
