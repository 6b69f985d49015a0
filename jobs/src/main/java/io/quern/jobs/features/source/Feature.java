package io.quern.jobs.features.source;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One feature, and where the input holds it.
 *
 * @param column its column, or null in LIBSVM
 * @param index its place in a vector column or its LIBSVM index, or {@link #WHOLE_COLUMN}
 */
public record Feature(String name, @Nullable String column, int index, boolean categorical)
    implements Serializable {
  public static final int WHOLE_COLUMN = -1;

  public static List<String> names(List<Feature> features) {
    return features.stream().map(Feature::name).toList();
  }
}
