package io.quern.jobs.features;

import io.quern.core.PublicApi;
import io.quern.core.boost.Objective;
import io.quern.core.boost.Sampler;
import io.quern.jobs.features.screen.BoostSettings;
import io.quern.jobs.features.screen.FoldRoles;
import io.quern.jobs.features.source.FeatureChoice;
import io.quern.jobs.run.JobFailure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The options of {@link Screen}. Each is the command's flag of the same name, with its default. */
@PublicApi
public final class ScreenOptions {
  static final int DEFAULT_FOLDS = 5;

  final FeatureChoice choice;
  final String target;
  final @Nullable String positive;
  final @Nullable String group;
  final int folds;
  final @Nullable String foldColumn;
  final List<String> holdout;
  final BoostSettings parameters;
  final Sampler sampler;

  private ScreenOptions(Builder builder) {
    choice = builder.choice.copy();
    target = builder.target;
    positive = builder.positive;
    group = builder.group;
    folds = builder.folds == null ? DEFAULT_FOLDS : builder.folds;
    foldColumn = builder.foldColumn;
    holdout = builder.holdout;
    parameters = new BoostSettings(builder.parameters);
    sampler = builder.sampler;
    if (builder.folds != null && foldColumn != null) {
      throw JobFailure.usage("Give --folds or --fold-column, not both.");
    }
    if (positive != null && parameters.objective().orElse(Objective.BINARY) != Objective.BINARY) {
      throw JobFailure.usage(
          "--positive means one class against the rest, so it needs objective=binary.");
    }
  }

  /** Starts from the column to predict. */
  public static Builder builder(String target) {
    return new Builder(target, new FeatureChoice());
  }

  /** Refuses a value out of range with a {@link JobFailure}, at the latest in {@link #build}. */
  public static final class Builder {
    private final FeatureChoice choice;
    private final String target;
    private @Nullable String positive;
    private @Nullable String group;
    private @Nullable Integer folds;
    private @Nullable String foldColumn;
    private List<String> holdout = List.of();
    private final Map<String, String> parameters = new LinkedHashMap<>();
    private Sampler sampler = Sampler.FAIR;

    Builder(String target, FeatureChoice choice) {
      this.target = target;
      this.choice = choice;
    }

    public Builder positive(String value) {
      positive = value;
      return this;
    }

    public Builder id(String column) {
      choice.id = column;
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

    public Builder group(String column) {
      group = column;
      return this;
    }

    public Builder folds(int count) {
      if (count < 2 || count > FoldRoles.MOST) {
        throw JobFailure.usage(
            "--folds must be from 2 to %d, and is %d.".formatted(FoldRoles.MOST, count));
      }
      folds = count;
      return this;
    }

    public Builder foldColumn(String column) {
      foldColumn = column;
      return this;
    }

    public Builder holdout(String... names) {
      holdout = List.of(names);
      return this;
    }

    /** Sets one of LightGBM's parameters. */
    public Builder param(String name, String value) {
      parameters.put(name.strip(), value.strip());
      return this;
    }

    public Builder sampler(Sampler kind) {
      sampler = kind;
      return this;
    }

    public Builder seed(long seed) {
      choice.seed = seed;
      return this;
    }

    public ScreenOptions build() {
      return new ScreenOptions(this);
    }
  }
}
