package io.quern.jobs.outline;

import io.quern.core.PublicApi;
import io.quern.jobs.outline.search.SearchSettings;
import io.quern.jobs.run.JobFailure;

/**
 * The options of {@link OutlineJob}. Each is the command's flag of the same name, with its default.
 */
@PublicApi
public final class OutlineOptions {
  /** How matches are found. */
  public enum Method {
    /** Leaves as little as it can. */
    BEST,
    /** Gives the matches of Graphcore PopART's outliner. */
    POPART
  }

  static final float DEFAULT_THRESHOLD = 1;
  static final double DEFAULT_CALL_COST = 1;
  static final float DEFAULT_BREAK_COST = 10_000;

  final SearchSettings settings;

  private OutlineOptions(Builder builder) {
    settings =
        new SearchSettings(
            SearchSettings.Method.valueOf(builder.method.name()),
            builder.callCost,
            builder.threshold,
            builder.breakCost,
            builder.reschedule,
            builder.skipInvalid);
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Refuses a value out of range with a {@link JobFailure}. */
  public static final class Builder {
    private Method method = Method.BEST;
    private float threshold = DEFAULT_THRESHOLD;
    private double callCost = DEFAULT_CALL_COST;
    private float breakCost = DEFAULT_BREAK_COST;
    private boolean reschedule;
    private boolean skipInvalid;

    private Builder() {}

    public Builder method(Method choice) {
      method = choice;
      return this;
    }

    public Builder threshold(float value) {
      if (!Float.isFinite(value)) {
        throw JobFailure.usage("--threshold must be a finite number, and is " + value + ".");
      }
      threshold = value;
      return this;
    }

    public Builder callCost(double cost) {
      requireCost("--call-cost", cost);
      callCost = cost;
      return this;
    }

    public Builder breakCost(float cost) {
      requireCost("--break-cost", cost);
      breakCost = cost;
      return this;
    }

    public Builder reschedule() {
      reschedule = true;
      return this;
    }

    public Builder skipInvalid() {
      skipInvalid = true;
      return this;
    }

    public OutlineOptions build() {
      return new OutlineOptions(this);
    }

    private static void requireCost(String option, double cost) {
      if (!(cost >= 0 && Double.isFinite(cost))) {
        throw JobFailure.usage(
            "%s must be finite and at least 0, and is %s.".formatted(option, cost));
      }
    }
  }
}
