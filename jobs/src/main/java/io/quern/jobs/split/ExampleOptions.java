package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.split.spec.ExampleSpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a table's rows make labelled examples in groups, for {@link Split} and {@link Audit}. Each
 * setter is the command-line option of the same name, and columns may be comma lists and globs.
 */
@PublicApi
public final class ExampleOptions {
  final ExampleSpec spec;

  private ExampleOptions(Builder builder) {
    spec =
        new ExampleSpec(
            List.copyOf(builder.group),
            builder.id,
            List.copyOf(builder.record),
            List.copyOf(builder.labels),
            builder.labelSeparator,
            builder.labelMin,
            builder.labelMap,
            List.copyOf(builder.balance));
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Setters that take several columns add to those given before. */
  public static final class Builder {
    private final List<String> group = new ArrayList<>();
    private final List<String> record = new ArrayList<>();
    private final List<String> labels = new ArrayList<>();
    private final List<String> balance = new ArrayList<>();
    private @Nullable String id;
    private @Nullable String labelSeparator;
    private @Nullable Double labelMin;
    private ExampleSpec.@Nullable MapFile labelMap;

    private Builder() {}

    /** Rows that share a value in any of these columns stay in one fold. */
    public Builder group(String... columns) {
      group.addAll(List.of(columns));
      return this;
    }

    /** Names each row, where there is no group. */
    public Builder id(String column) {
      id = column;
      return this;
    }

    /** Rows of a group that share all these columns are one example. */
    public Builder record(String... columns) {
      record.addAll(List.of(columns));
      return this;
    }

    /** One column of label cells, or several of those or of indicators. */
    public Builder labels(String... columns) {
      labels.addAll(List.of(columns));
      return this;
    }

    /** What joins the labels of a cell; or "space", "tab", or "none" for one label a cell. */
    public Builder labelSeparator(String separator) {
      if (separator.isEmpty()) {
        throw JobFailure.usage("--label-separator is empty. Give 'none' for one label a cell.");
      }
      labelSeparator = separator.equals("space") ? " " : separator.equals("tab") ? "\t" : separator;
      return this;
    }

    /** Keeps the dictionary keys and indicators whose value is at least this. */
    public Builder labelMin(double least) {
      if (!Double.isFinite(least)) {
        throw JobFailure.usage("--label-min needs a number, not " + least + ".");
      }
      labelMin = least;
      return this;
    }

    /** Replaces labels by the table in a file, and drops those that it lacks. */
    public Builder labelMap(String file, String fromColumn, String toColumn) {
      labelMap = new ExampleSpec.MapFile(file, fromColumn, toColumn);
      return this;
    }

    /** Also balances the values of a column, or with "age:5" its numbers in 5 quantile bins. */
    public Builder balance(String... columns) {
      balance.addAll(List.of(columns));
      return this;
    }

    /** Throws a {@link JobFailure} if the options do not fit together. */
    public ExampleOptions build() {
      if (labels.isEmpty() && (labelSeparator != null || labelMin != null || labelMap != null)) {
        throw JobFailure.usage("--label-separator, --label-min and --label-map need --labels.");
      }
      return new ExampleOptions(this);
    }
  }
}
