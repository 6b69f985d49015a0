package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.OptionsBuilder;
import io.quern.jobs.option.Options;

/** The options of {@link Audit}. Each is the command's flag of the same name, with its default. */
@PublicApi
public final class AuditOptions {
  final Options values;

  private AuditOptions(Options values) {
    this.values = values;
  }

  public static Builder builder(ExampleOptions examples) {
    return new Builder(examples);
  }

  /** Starts from the defaults. */
  public static final class Builder extends OptionsBuilder<Builder> {
    private Builder(ExampleOptions examples) {
      super(new AuditDefinition(), examples.values);
    }

    public Builder foldColumn(String name) {
      return set(AuditDefinition.FOLD_COLUMN, name);
    }

    /** What each fold was meant to hold, as in "train=0.8,val=0.1,test=0.1". */
    public Builder ratios(String ratios) {
      return set(AuditDefinition.RATIOS, ratios);
    }

    public AuditOptions build() {
      return new AuditOptions(checked());
    }
  }
}
