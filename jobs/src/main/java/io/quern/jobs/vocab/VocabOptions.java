package io.quern.jobs.vocab;

import io.quern.core.PublicApi;
import io.quern.core.text.Tokenizer;
import io.quern.jobs.run.JobFailure;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options of {@link Vocab}. Each is the command's flag of the same name, with its default. */
@PublicApi
public final class VocabOptions {
  static final long DEFAULT_MIN_COUNT = 5;

  final long minCount;
  final int maxSize;
  final Tokenizer tokenizer;
  final @Nullable List<String> dictionary;
  final @Nullable String textColumn;
  final Charset encoding;
  final boolean skipInvalid;

  private VocabOptions(Builder builder) {
    minCount = builder.minCount;
    maxSize = builder.maxSize;
    tokenizer = builder.tokenizer;
    dictionary = builder.dictionary;
    textColumn = builder.textColumn;
    encoding = builder.encoding;
    skipInvalid = builder.skipInvalid;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Refuses a value out of range with a {@link JobFailure}. */
  public static final class Builder {
    private long minCount = DEFAULT_MIN_COUNT;
    private int maxSize = Integer.MAX_VALUE;
    private Tokenizer tokenizer = Tokenizer.of(Tokenizer.Kind.WHITESPACE);
    private @Nullable List<String> dictionary;
    private @Nullable String textColumn;
    private Charset encoding = StandardCharsets.UTF_8;
    private boolean skipInvalid;

    private Builder() {}

    public Builder minCount(long count) {
      if (count < 0) {
        throw JobFailure.usage("--min-count must not be negative, and is %d.".formatted(count));
      }
      minCount = count;
      return this;
    }

    public Builder maxSize(int words) {
      if (words < 1) {
        throw JobFailure.usage("--max-size must be at least 1, and is %d.".formatted(words));
      }
      maxSize = words;
      return this;
    }

    public Builder tokenizer(Tokenizer rules) {
      tokenizer = rules;
      return this;
    }

    /** Counts every other word as {@code <UNK>}. */
    public Builder dictionary(Collection<String> words) {
      dictionary = List.copyOf(words);
      return this;
    }

    public Builder textColumn(String name) {
      textColumn = name;
      return this;
    }

    public Builder encoding(Charset charset) {
      encoding = charset;
      return this;
    }

    public Builder skipInvalid() {
      skipInvalid = true;
      return this;
    }

    public VocabOptions build() {
      return new VocabOptions(this);
    }
  }
}
