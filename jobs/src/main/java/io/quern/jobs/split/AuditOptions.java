package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.split.spec.ExampleSpec;
import io.quern.jobs.split.spec.Folds;
import org.jspecify.annotations.Nullable;

/** The options of {@link Audit}. Each is the command's flag of the same name, with its default. */
@PublicApi
public final class AuditOptions {
  final ExampleSpec examples;
  final String foldColumn;
  final @Nullable Folds folds;

  private AuditOptions(Builder builder) {
    examples = builder.examples.spec;
    foldColumn = builder.foldColumn;
    folds = builder.folds;
  }

  public static Builder builder(ExampleOptions examples) {
    return new Builder(examples);
  }

  /** Refuses a value out of range with a {@link io.quern.jobs.run.JobFailure}. */
  public static final class Builder {
    private final ExampleOptions examples;
    private String foldColumn = "fold";
    private @Nullable Folds folds;

    private Builder(ExampleOptions examples) {
      this.examples = examples;
    }

    public Builder foldColumn(String name) {
      foldColumn = name;
      return this;
    }

    /** What each fold was meant to hold, as in "train=0.8,val=0.1,test=0.1". */
    public Builder ratios(String ratios) {
      folds = Folds.parse(ratios);
      return this;
    }

    public AuditOptions build() {
      return new AuditOptions(this);
    }
  }
}
