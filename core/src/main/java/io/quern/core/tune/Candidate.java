package io.quern.core.tune;

import io.quern.core.boost.BoostOptions;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value for every {@link Setting}. Immutable. */
public final class Candidate implements Serializable {
  private static final long serialVersionUID = 1;

  public static final Candidate STANDARD =
      new Candidate(
          Arrays.stream(Setting.values()).mapToDouble(setting -> setting.standard).toArray());

  private final double[] values;

  private Candidate(double[] values) {
    this.values = values;
  }

  @SuppressWarnings("EnumOrdinal") // The array never outlives the program.
  public double get(Setting setting) {
    return values[setting.ordinal()];
  }

  @SuppressWarnings("EnumOrdinal")
  public Candidate with(Setting setting, double value) {
    double[] changed = values.clone();
    changed[setting.ordinal()] = value;
    return new Candidate(changed);
  }

  public Candidate with(Map<Setting, Double> settings) {
    Candidate changed = this;
    for (Map.Entry<Setting, Double> setting : settings.entrySet()) {
      changed = changed.with(setting.getKey(), setting.getValue());
    }
    return changed;
  }

  /** These values, with all other options as in the base. */
  public BoostOptions over(BoostOptions base) {
    BoostOptions.Builder options = base.toBuilder();
    Arrays.stream(Setting.values()).forEach(setting -> setting.set(options, get(setting)));
    return options.build();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Candidate that && Arrays.equals(values, that.values);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    return Arrays.toString(values);
  }
}
