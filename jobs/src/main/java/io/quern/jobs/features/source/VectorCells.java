package io.quern.jobs.features.source;

import io.quern.core.flock.FeatureRow;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/** Reads arrays of numbers, and Spark ML vectors by the struct that they are stored as. */
final class VectorCells {
  private static final List<String> STORED_FIELDS = List.of("type", "size", "indices", "values");
  private static final int SIZE = 1;
  private static final int INDICES = 2;
  private static final int VALUES = 3;

  private VectorCells() {}

  static boolean isVector(DataType type) {
    return (type instanceof ArrayType array && array.elementType() instanceof NumericType)
        || (type instanceof StructType struct
            && List.of(struct.fieldNames()).equals(STORED_FIELDS));
  }

  static int length(Object cell) {
    return cell instanceof Row stored && isSparse(stored)
        ? ((Number) stored.get(SIZE)).intValue()
        : values(cell).size();
  }

  /**
   * Adds a vector's entries to the row.
   *
   * @param featureOfIndex each entry's feature, or a negative number to leave it out
   * @throws IllegalArgumentException if a sparse vector's indices do not ascend within its size
   */
  static void add(Object cell, int[] featureOfIndex, FeatureRow row) {
    List<?> values = values(cell);
    List<Number> indices =
        cell instanceof Row stored && isSparse(stored) ? stored.getList(INDICES) : null;
    if (indices != null && indices.size() != values.size()) {
      throw new IllegalArgumentException("its indices and values differ in number");
    }
    int length = length(cell);
    int previous = -1;
    Iterator<Number> given = indices == null ? null : indices.iterator();
    for (Object value : values) {
      int index = given == null ? previous + 1 : given.next().intValue();
      if (index <= previous || index >= length) {
        throw new IllegalArgumentException("its indices do not ascend from 0 to below its size");
      }
      if (index < featureOfIndex.length && featureOfIndex[index] >= 0) {
        row.add(featureOfIndex[index], value == null ? Double.NaN : ((Number) value).doubleValue());
      }
      previous = index;
    }
  }

  private static boolean isSparse(Row stored) {
    return ((Number) stored.get(0)).intValue() == 0;
  }

  private static List<?> values(Object cell) {
    return cell instanceof Row stored ? stored.getList(VALUES) : (List<?>) cell;
  }
}
