package io.quern.jobs.entry;

import io.quern.core.PublicApi;
import io.quern.jobs.option.Option;
import java.util.List;
import java.util.Optional;

/**
 * A job and its options as data, for signatures and manuals. {@code quern --describe} prints these
 * as JSON. Later releases may add methods.
 */
@PublicApi
public final class JobDescription {
  /** One option. */
  public static final class OptionDescription {
    private final Option<?> option;

    private OptionDescription(Option<?> option) {
      this.option = option;
    }

    /** Without the leading dashes. */
    public String name() {
      return option.name();
    }

    /** One of flag, integer, number, text, choice, column, path, run and pair. */
    public String type() {
      return option.type().toString();
    }

    /** What stands for the value in the help, such as DIR. */
    public String label() {
      return option.label();
    }

    public String help() {
      return option.help();
    }

    /** As the command line would spell it. */
    public Optional<String> defaultValue() {
      return option.spelledDefault();
    }

    /** Empty unless the type is choice. */
    public List<String> choices() {
      return option.choices();
    }

    public boolean repeatable() {
      return option.isRepeatable();
    }

    public boolean required() {
      return option.isRequired();
    }
  }

  private final JobDefinition job;

  private JobDescription(JobDefinition job) {
    this.job = job;
  }

  public String name() {
    return job.name();
  }

  /** What the job does, in a sentence. */
  public String description() {
    return job.description();
  }

  /** The option that names the input first. Those for publishing are the command's alone. */
  public List<OptionDescription> options() {
    return CommonOptions.of(job).stream().map(OptionDescription::new).toList();
  }

  static JobDescription of(JobDefinition job) {
    return new JobDescription(job);
  }
}
