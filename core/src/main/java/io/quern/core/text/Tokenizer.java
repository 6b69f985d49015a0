package io.quern.core.text;

import io.quern.core.PublicApi;
import java.io.Serializable;
import java.util.Objects;

/**
 * The rules that turn text into words. Text is normalised, then lower-cased, then split. Unicode
 * data comes from ICU, so the words do not depend on the JDK. Immutable.
 */
@PublicApi
public final class Tokenizer implements Serializable {
  private static final long serialVersionUID = 1;

  /** A word of more UTF-8 bytes is skipped and counted, never cut. */
  public static final int LONGEST_WORD = 4096;

  /** Where words begin and end. */
  public enum Kind {
    /** Where Python's {@code str.split} splits. */
    WHITESPACE,
    /** At Unicode word boundaries, keeping the parts that hold a letter or a digit. */
    WORDS,
    /** At spaces and line ends, after deleting all but a to z, as PaddlePaddle's script does. */
    PADDLE
  }

  /** The Unicode normal form that text is brought to. */
  public enum Normalization {
    NONE,
    NFC,
    NFKC,
    /** NFKC with case folded, and without soft hyphens, direction marks and their like. */
    NFKC_CASEFOLD
  }

  private final Kind kind;
  private final boolean lowercases;
  private final Normalization normalization;

  private Tokenizer(Kind kind, boolean lowercases, Normalization normalization) {
    this.kind = Objects.requireNonNull(kind);
    this.lowercases = lowercases;
    this.normalization = Objects.requireNonNull(normalization);
  }

  /** Keeps case and form. */
  public static Tokenizer of(Kind kind) {
    return new Tokenizer(kind, false, Normalization.NONE);
  }

  public Tokenizer lowercased() {
    return new Tokenizer(kind, true, normalization);
  }

  public Tokenizer normalized(Normalization form) {
    return new Tokenizer(kind, lowercases, form);
  }

  public Kind kind() {
    return kind;
  }

  public boolean lowercases() {
    return lowercases;
  }

  public Normalization normalization() {
    return normalization;
  }
}
