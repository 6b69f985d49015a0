package io.quern.jobs.vocab;

import io.quern.core.PublicApi;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options of {@link Encode}. Each is the command's flag of the same name, with its default. */
@PublicApi
public final class EncodeOptions {
  /** What becomes of a word outside the vocabulary. */
  public enum Unknown {
    DROP,
    /** The id of {@code <UNK>}, or the vocabulary's size where it has none. */
    UNK
  }

  final Unknown unknown;
  final List<String> keep;
  final @Nullable String textColumn;
  final Charset encoding;
  final boolean skipInvalid;

  private EncodeOptions(Builder builder) {
    unknown = builder.unknown;
    keep = builder.keep;
    textColumn = builder.textColumn;
    encoding = builder.encoding;
    skipInvalid = builder.skipInvalid;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Starts from the defaults. */
  public static final class Builder {
    private Unknown unknown = Unknown.DROP;
    private List<String> keep = List.of();
    private @Nullable String textColumn;
    private Charset encoding = StandardCharsets.UTF_8;
    private boolean skipInvalid;

    private Builder() {}

    public Builder unknown(Unknown treatment) {
      unknown = treatment;
      return this;
    }

    /** Columns of a table to copy into each row. */
    public Builder keep(Collection<String> columns) {
      keep = List.copyOf(columns);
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

    public EncodeOptions build() {
      return new EncodeOptions(this);
    }
  }
}
