package io.quern.jobs.features;

import io.quern.core.PublicApi;
import io.quern.jobs.features.binning.FeaturePlan;
import io.quern.jobs.features.source.FeatureChoice;
import io.quern.jobs.run.JobFailure;
import java.util.List;

/** The options of {@link Bundle}. Each is the command's flag of the same name, with its default. */
@PublicApi
public final class BundleOptions {
  static final int DEFAULT_MAX_BINS = 255;

  /** Zero, other numbers, and missing. */
  private static final int FEWEST_BINS = 3;

  final FeatureChoice choice;
  final List<String> keep;
  final int maxBins;

  private BundleOptions(Builder builder) {
    choice = builder.choice.copy();
    keep = builder.keep;
    maxBins = builder.maxBins;
  }

  public static Builder builder() {
    return new Builder(new FeatureChoice());
  }

  /** Refuses a value out of range with a {@link JobFailure}. */
  public static final class Builder {
    private final FeatureChoice choice;
    private List<String> keep = List.of();
    private int maxBins = DEFAULT_MAX_BINS;

    Builder(FeatureChoice choice) {
      this.choice = choice;
    }

    public Builder id(String column) {
      choice.id = column;
      return this;
    }

    public Builder keep(String... columns) {
      keep = List.of(columns);
      return this;
    }

    public Builder drop(String... columns) {
      choice.drop = List.of(columns);
      return this;
    }

    public Builder categorical(String... columns) {
      choice.categorical = List.of(columns);
      return this;
    }

    public Builder numeric(String... columns) {
      choice.numeric = List.of(columns);
      return this;
    }

    public Builder missing(String... spellings) {
      choice.missing = List.of(spellings);
      return this;
    }

    public Builder maxBins(int bins) {
      if (bins < FEWEST_BINS || bins > FeaturePlan.MOST_BINS) {
        throw JobFailure.usage(
            "--max-bins must be from %d to %d, and is %d."
                .formatted(FEWEST_BINS, FeaturePlan.MOST_BINS, bins));
      }
      maxBins = bins;
      return this;
    }

    public Builder seed(long seed) {
      choice.seed = seed;
      return this;
    }

    public BundleOptions build() {
      return new BundleOptions(this);
    }
  }
}
