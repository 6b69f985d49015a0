package io.quern.jobs.features;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.JobResult;
import io.quern.jobs.entry.OptionsBuilder;
import io.quern.jobs.option.Options;

/** The options of {@link Bundle}. Each is the command's flag of the same name, with its default. */
@PublicApi
public final class BundleOptions {
  final Options values;

  private BundleOptions(Options values) {
    this.values = values;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Starts from the defaults. */
  public static final class Builder extends OptionsBuilder<Builder> {
    private Builder() {
      super(new BundleDefinition(), Options.NONE);
    }

    public Builder id(String column) {
      return set(FeatureFlags.ID, column);
    }

    public Builder keep(String... columns) {
      return set(BundleDefinition.KEEP, columns);
    }

    public Builder drop(String... columns) {
      return set(FeatureFlags.DROP, columns);
    }

    public Builder categorical(String... columns) {
      return set(FeatureFlags.CATEGORICAL, columns);
    }

    public Builder numeric(String... columns) {
      return set(FeatureFlags.NUMERIC, columns);
    }

    public Builder missing(String... spellings) {
      return set(FeatureFlags.MISSING, spellings);
    }

    public Builder maxBins(int bins) {
      return set(BundleDefinition.MAX_BINS, bins);
    }

    public Builder seed(long seed) {
      return set(FeatureFlags.SEED, seed);
    }

    /** Packs under the bins and flocks of an earlier result. */
    public Builder plan(JobResult earlier) {
      return set(BundleDefinition.PLAN, earlier);
    }

    public BundleOptions build() {
      return new BundleOptions(checked());
    }
  }
}
