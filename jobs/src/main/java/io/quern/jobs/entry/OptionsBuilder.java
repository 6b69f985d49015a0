package io.quern.jobs.entry;

import io.quern.core.PublicApi;
import io.quern.jobs.option.Option;
import io.quern.jobs.option.Options;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The base of each job's typed builder. A setter refuses a value out of range with a {@link
 * JobFailure}, and {@code build} refuses options that do not fit together.
 *
 * @param <B> the builder itself
 */
@PublicApi
public abstract class OptionsBuilder<B extends OptionsBuilder<B>> {
  private final JobDefinition job;
  private Options values;

  protected OptionsBuilder(JobDefinition job, Options values) {
    this.job = job;
    this.values = values;
  }

  /**
   * Sets any option of the job by its name on the command line, without the dashes. The value is
   * one that {@code Quern.run} takes.
   */
  public final B option(String name, Object value) {
    return changed(CommonOptions.set(job, values, Map.of(name, value)));
  }

  protected final B set(Option<?> option, @Nullable Object value) {
    return changed(values.with(option, value));
  }

  protected final B add(Option<?> option, Object more) {
    return changed(values.adding(option, more));
  }

  protected final Options values() {
    return values;
  }

  /** The values, once they are known to fit together. */
  protected final Options checked() {
    job.check(values);
    return values;
  }

  @SuppressWarnings("unchecked") // B is this builder's own class.
  private B changed(Options changed) {
    values = changed;
    return (B) this;
  }
}
