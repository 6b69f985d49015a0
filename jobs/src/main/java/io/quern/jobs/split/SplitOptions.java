package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.split.assign.EarlierSplit;
import io.quern.jobs.split.spec.ExampleSpec;
import io.quern.jobs.split.spec.Folds;
import io.quern.jobs.split.spec.Limits;
import io.quern.jobs.split.spec.OnlyRule;
import io.quern.jobs.split.spec.SearchSpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options of {@link Split}. Each is the command's flag of the same name, with its default. */
@PublicApi
public final class SplitOptions {
  /** What scikit-learn and {@code screen} use. */
  private static final int DEFAULT_FOLDS = 5;

  /** How groups are assigned to folds. */
  public enum Method {
    /** A search for the most even folds, whatever the order of the rows. */
    OPTIMIZE,
    /** PTB-XL's iterative stratification, exactly. */
    PTBXL
  }

  final ExampleSpec examples;
  final Method method;
  final long seed;
  final double effort;
  final boolean cover;
  final @Nullable String extend;
  final String foldName;
  private final @Nullable Folds folds;
  private final List<String> only;

  private SplitOptions(Builder builder) {
    examples = builder.examples.spec;
    method = builder.method;
    seed = builder.seed;
    effort = builder.effort;
    cover = builder.cover;
    extend = builder.extend;
    foldName = builder.foldName;
    folds = builder.folds;
    only = List.copyOf(builder.only);
  }

  public static Builder builder(ExampleOptions examples) {
    return new Builder(examples);
  }

  /** The folds asked for, which an earlier run must have too. */
  Folds folds(@Nullable EarlierSplit earlier) {
    if (earlier == null) {
      return folds == null ? Folds.numbered(DEFAULT_FOLDS) : folds;
    } else if (folds == null) {
      return earlier.folds();
    }
    earlier.requireFolds(folds);
    return folds;
  }

  SearchSpec search() {
    return new SearchSpec(method == Method.PTBXL, seed, effort, cover, extend != null);
  }

  List<OnlyRule> rules(Folds among) {
    return only.stream().map(rule -> OnlyRule.parse(rule, among)).toList();
  }

  /** Refuses a value out of range with a {@link JobFailure}. */
  public static final class Builder {
    private final ExampleOptions examples;
    private final List<String> only = new ArrayList<>();
    private @Nullable Folds folds;
    private Method method = Method.OPTIMIZE;
    private long seed;
    private double effort = 1;
    private boolean cover;
    private @Nullable String extend;
    private String foldName = "fold";

    private Builder(ExampleOptions examples) {
      this.examples = examples;
    }

    /** Equal folds, named from 0. */
    public Builder folds(int count) {
      folds = Folds.numbered(count);
      return this;
    }

    /** Named folds, as in "train=0.8,val=0.1,test=0.1". */
    public Builder ratios(String ratios) {
      folds = Folds.parse(ratios);
      return this;
    }

    public Builder method(Method how) {
      method = how;
      return this;
    }

    public Builder seed(long value) {
      seed = value;
      return this;
    }

    /** Scales the length of the search. */
    public Builder effort(double factor) {
      if (!(factor >= 0) || Double.isInfinite(factor)) {
        throw JobFailure.usage("--effort must be 0 or more, and is " + factor + ".");
      }
      effort = factor;
      return this;
    }

    /** Puts every label in every fold where it has enough groups, ahead of least deviation. */
    public Builder cover() {
      cover = true;
      return this;
    }

    /** Adds a rule such as "8,9:validated=True": those folds take only groups that meet it. */
    public Builder only(String rule) {
      only.add(rule);
      return this;
    }

    /** Keeps the folds of the run that the {@code split} command published in this folder. */
    public Builder extend(String folder) {
      extend = folder;
      return this;
    }

    /** The name of the column that is added to the rows. */
    public Builder foldName(String name) {
      if (name.isBlank()) {
        throw JobFailure.usage("--fold-name is empty.");
      }
      foldName = name;
      return this;
    }

    public SplitOptions build() {
      if (method == Method.PTBXL && (cover || extend != null || !only.isEmpty() || effort != 1)) {
        throw JobFailure.usage("--cover, --only, --extend and --effort need --method optimize.");
      } else if (method == Method.PTBXL && seed >>> Integer.SIZE != 0) {
        throw JobFailure.usage(
            "--method ptbxl takes a --seed from 0 to 4294967295, as NumPy does.");
      } else if (extend != null && !examples.spec.hasIds()) {
        throw JobFailure.usage(
            "--extend needs --group or --id, since row numbers change as data grows.");
      } else if (only.size() > Limits.RULES) {
        throw JobFailure.usage("--only can be given at most %d times.".formatted(Limits.RULES));
      }
      return new SplitOptions(this);
    }
  }
}
