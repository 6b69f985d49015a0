package io.quern.jobs.features.source;

import io.quern.core.flock.FeatureRow;
import io.quern.jobs.input.table.Spelling;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.run.Texts;
import java.io.Serializable;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/** Turns one column of a table into one feature, or into a run of them if it holds vectors. */
final class CellReader implements Serializable {
  private static final long serialVersionUID = 1;

  /** For a vector column whose length this run has not fixed. */
  static final int ANY_LENGTH = -1;

  private static final int LEFT_OUT = -1;

  private final String column;
  private final int first;
  private final boolean categorical;
  private final int length;
  private final int @Nullable [] featureOfIndex;

  /** Reads these features of one column, which are numbered from {@code first}. */
  CellReader(String column, List<Feature> features, int first, int length) {
    this.column = column;
    this.first = first;
    this.categorical = features.get(0).categorical();
    this.length = length;
    int last = features.get(features.size() - 1).index();
    if (last == Feature.WHOLE_COLUMN) {
      featureOfIndex = null;
      return;
    }
    featureOfIndex = new int[last + 1];
    Arrays.fill(featureOfIndex, LEFT_OUT);
    for (int i = 0; i < features.size(); i++) {
      featureOfIndex[features.get(i).index()] = first + i;
    }
  }

  static boolean isNumber(DataType type) {
    return type instanceof NumericType
        || type instanceof BooleanType
        || type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType
        || type instanceof NullType;
  }

  /** A boolean counts as 0 or 1, a date as days and a time as seconds since 1970. */
  static double toNumber(Object value) {
    if (value instanceof Number number) {
      return number.doubleValue();
    } else if (value instanceof Boolean flag) {
      return flag ? 1 : 0;
    } else if (value instanceof Date date) {
      return toNumber(date.toLocalDate());
    } else if (value instanceof LocalDate date) {
      return (double) date.toEpochDay();
    } else if (value instanceof Timestamp time) {
      return toNumber(time.toInstant());
    } else if (value instanceof LocalDateTime time) {
      return toNumber(time.toInstant(ZoneOffset.UTC));
    }
    return ((Instant) value).toEpochMilli() / 1000.0;
  }

  void read(TableRow row, int cell, FeatureRow into) {
    Object value = row.get(cell);
    if (featureOfIndex != null) {
      readVector(row, value, featureOfIndex, into);
    } else if (value == null) {
      into.add(first, Double.NaN);
    } else if (value instanceof String text) {
      readText(row, text, into);
    } else if (categorical && !(value instanceof Double || value instanceof Timestamp)) {
      // A long code would lose digits as a double, and a float would gain some.
      readText(row, value instanceof Float ? shortest(row, cell) : value.toString(), into);
    } else {
      into.add(first, toNumber(value));
    }
  }

  private static String shortest(TableRow row, int cell) {
    return FeatureRow.levelOf(Double.parseDouble(String.valueOf(row.text(cell))));
  }

  private void readText(TableRow row, String text, FeatureRow into) {
    if (text.isEmpty() || Spelling.isMissing(text)) {
      into.add(first, Double.NaN);
    } else if (categorical) {
      into.add(first, text);
    } else if (Spelling.isNumber(text)) {
      into.add(first, Spelling.toDouble(text));
    } else {
      throw row.bad(
          "the numeric feature %s holds %s. If that means missing, name it with --missing."
              .formatted(Texts.quote(column), Texts.quote(text)));
    }
  }

  private void readVector(TableRow row, @Nullable Object vector, int[] features, FeatureRow into) {
    if (vector == null) {
      Arrays.stream(features)
          .filter(feature -> feature != LEFT_OUT)
          .forEach(feature -> into.add(feature, Double.NaN));
      return;
    }
    int found = VectorCells.length(vector);
    if (length == ANY_LENGTH ? found < features.length : found != length) {
      throw row.bad(
          "the vector in %s has %d entries, not %d. All its vectors need one length."
              .formatted(
                  Texts.quote(column), found, length == ANY_LENGTH ? features.length : length));
    }
    try {
      VectorCells.add(vector, features, into);
    } catch (IllegalArgumentException e) {
      throw row.bad(
          "the vector in %s is broken: %s.".formatted(Texts.quote(column), e.getMessage()));
    }
  }
}
