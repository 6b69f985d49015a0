package io.quern.core.boost;

import io.quern.core.PublicApi;

/** The generator behind a {@link ColumnSampler}. */
@PublicApi
public enum Sampler {
  /** Gives every feature the same chance. */
  FAIR,
  /** Draws LightGBM's masks bit for bit, and so favours some features over others as it does. */
  LIGHTGBM
}
