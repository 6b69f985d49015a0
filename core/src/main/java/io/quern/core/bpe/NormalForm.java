package io.quern.core.bpe;

import com.ibm.icu.text.FilteredNormalizer2;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.text.UnicodeSet;

/** The Unicode normal forms that a {@code tokenizer.json} can ask for. */
public enum NormalForm {
  NFC,
  NFD,
  NFKC,
  NFKD;

  /** Hugging Face's tables are those of Unicode 9, and leave later characters as they are. */
  Normalizer2 normalizer() {
    Normalizer2 current =
        switch (this) {
          case NFC -> Normalizer2.getNFCInstance();
          case NFD -> Normalizer2.getNFDInstance();
          case NFKC -> Normalizer2.getNFKCInstance();
          case NFKD -> Normalizer2.getNFKDInstance();
        };
    return new FilteredNormalizer2(current, new UnicodeSet("[:Age=9.0:]").freeze());
  }
}
