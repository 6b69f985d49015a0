package io.quern.jobs.features.source;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One feature, where the input holds it, and how it is read.
 *
 * @param column its column, or null in LIBSVM
 * @param index its place in a vector column or its LIBSVM index, or {@link #WHOLE_COLUMN}
 */
public record Feature(String name, @Nullable String column, int index, ReadAs readAs)
    implements Serializable {
  public static final int WHOLE_COLUMN = -1;

  public static List<String> names(List<Feature> features) {
    return features.stream().map(Feature::name).toList();
  }

  public boolean categorical() {
    return readAs == ReadAs.TEXT || readAs == ReadAs.CODE || readAs == ReadAs.TYPED;
  }

  Feature read(ReadAs other) {
    return new Feature(name, column, index, other);
  }
}
