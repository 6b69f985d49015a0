package io.quern.core.pieces;

import io.quern.core.PublicApi;

/** The well-known rules for cutting text into the pieces that no token may cross. */
@PublicApi
public enum PiecePattern {
  /** GPT-4o's. It keeps marks with their letters, which most scripts of India need. */
  O200K,
  /** Llama 3's, which is GPT-4's too. */
  LLAMA3,
  /** GPT-2's and RoBERTa's. */
  GPT2;

  /** The rule as a regular expression, spelled as {@code tokenizer.json} files spell it. */
  public String expression() {
    return switch (this) {
      case O200K -> O200kScanner.EXPRESSION;
      case LLAMA3 -> Llama3Scanner.EXPRESSION;
      case GPT2 -> Gpt2Scanner.EXPRESSION;
    };
  }

  Splitter splitter() {
    return switch (this) {
      case O200K -> new O200kScanner();
      case LLAMA3 -> new Llama3Scanner(3);
      case GPT2 -> new Gpt2Scanner();
    };
  }
}
