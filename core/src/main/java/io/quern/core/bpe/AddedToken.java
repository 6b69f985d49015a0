package io.quern.core.bpe;

import java.io.Serializable;
import java.util.Set;

/** A token that is found in text before the text is cut into pieces. */
public record AddedToken(String content, int id, Set<Trait> traits) implements Serializable {
  /** Named as in {@code tokenizer.json}. */
  public enum Trait {
    /** It has a meaning to the model, so text may spell it only where that is allowed. */
    SPECIAL,
    /** It is not found next to a letter, a digit or an underscore. */
    SINGLE_WORD,
    /** It takes the whitespace before it. */
    LSTRIP,
    /** It takes the whitespace after it. */
    RSTRIP,
    /** It is sought after the text is normalised. */
    NORMALIZED
  }

  public boolean is(Trait trait) {
    return traits.contains(trait);
  }
}
