package io.quern.jobs.vocab.subwords;

import com.ibm.icu.lang.UScript;
import io.quern.core.bpe.BpeTrainer;
import io.quern.core.pieces.Characters;

/** Groups pieces by the writing system of their first letter. */
final class Scripts {
  private Scripts() {}

  static int of(byte[] text, int from, int to) {
    for (int at = from; at < to; at += Characters.width(text[at])) {
      int script =
          text[at] >= 0 ? ofAscii(text[at]) : UScript.getScript(Characters.codePoint(text, at));
      if (script != UScript.COMMON && script != UScript.INHERITED) {
        return script < BpeTrainer.GROUPS ? script : UScript.UNKNOWN;
      }
    }
    return UScript.COMMON;
  }

  static String name(int script) {
    return script == UScript.COMMON
        ? "Digits, symbols and spaces"
        : UScript.getName(script).replace('_', ' ');
  }

  private static int ofAscii(int character) {
    return (character | 0x20) >= 'a' && (character | 0x20) <= 'z' ? UScript.LATIN : UScript.COMMON;
  }
}
