package io.quern.jobs.input.spark;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;

/** Spark's types for Parquet's, for the files in which one odd column makes Spark infer none. */
final class ParquetTypes {
  // By name, since the oldest Parquet library that Quern runs on lacks some of them.
  private static final Pattern ODD =
      Pattern.compile("FLOAT16|UUID|INTERVAL|TIME\\(.*|TIMESTAMP\\(NANOS.*");
  private static final Set<String> TEXT = Set.of("STRING", "ENUM", "JSON");
  private static final int UNSIGNED_LONG_DIGITS = 20;

  private ParquetTypes() {}

  static boolean isNanos(Type type) {
    return !type.isRepetition(Type.Repetition.REPEATED)
        && type.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation time
        && time.getUnit() == TimeUnit.NANOS;
  }

  /** Whether it is the type that Arrow gives to a column with no value. */
  static boolean isNull(Type type) {
    return annotation(type).equals("UNKNOWN");
  }

  /** The first part of a column that Spark cannot read. */
  static Optional<Type> unreadable(Type type) {
    return type.isPrimitive()
        ? Optional.of(type).filter(ParquetTypes::isOdd)
        : type.asGroupType().getFields().stream()
            .flatMap(part -> unreadable(part).stream())
            .findFirst();
  }

  private static boolean isOdd(Type leaf) {
    return leaf.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
        ? decimal.getPrecision() > DecimalType.MAX_PRECISION()
        : ODD.matcher(annotation(leaf)).matches();
  }

  /** Nanoseconds are a bigint. */
  static StructField field(Type type) {
    DataType one = of(type);
    return DataTypes.createStructField(
        type.getName(),
        type.isRepetition(Type.Repetition.REPEATED) ? DataTypes.createArrayType(one) : one,
        true);
  }

  private static DataType of(Type type) {
    if (type.isPrimitive()) {
      return primitive(type.asPrimitiveType());
    }
    GroupType group = type.asGroupType();
    if (group.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation) {
      Type repeated = group.getType(0);
      // Older writers repeat the element itself.
      boolean wraps =
          !repeated.isPrimitive()
              && repeated.asGroupType().getFieldCount() == 1
              && !repeated.getName().matches("array|.*_tuple");
      return DataTypes.createArrayType(of(wraps ? repeated.asGroupType().getType(0) : repeated));
    } else if (group.getLogicalTypeAnnotation() instanceof MapLogicalTypeAnnotation
        && group.getType(0).asGroupType().getFieldCount() == 2) {
      GroupType entry = group.getType(0).asGroupType();
      return DataTypes.createMapType(of(entry.getType(0)), of(entry.getType(1)));
    }
    return DataTypes.createStructType(group.getFields().stream().map(ParquetTypes::field).toList());
  }

  private static DataType primitive(PrimitiveType type) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return DataTypes.createDecimalType(decimal.getPrecision(), decimal.getScale());
    } else if (logical instanceof DateLogicalTypeAnnotation) {
      return DataTypes.DateType;
    } else if (logical instanceof TimestampLogicalTypeAnnotation time
        && time.getUnit() != TimeUnit.NANOS) {
      return time.isAdjustedToUTC() ? DataTypes.TimestampType : DataTypes.TimestampNTZType;
    } else if (logical instanceof IntLogicalTypeAnnotation integer) {
      return switch (integer.getBitWidth() * (integer.isSigned() ? 1 : 2)) {
        case Byte.SIZE -> DataTypes.ByteType;
        case Short.SIZE -> DataTypes.ShortType;
        case Integer.SIZE -> DataTypes.IntegerType;
        case Long.SIZE -> DataTypes.LongType;
        default -> DataTypes.createDecimalType(UNSIGNED_LONG_DIGITS, 0);
      };
    }
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> DataTypes.BooleanType;
      case INT32 -> DataTypes.IntegerType;
      case INT64 -> DataTypes.LongType;
      case INT96 -> DataTypes.TimestampType;
      case FLOAT -> DataTypes.FloatType;
      case DOUBLE -> DataTypes.DoubleType;
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          TEXT.contains(annotation(type)) ? DataTypes.StringType : DataTypes.BinaryType;
    };
  }

  private static String annotation(Type type) {
    return String.valueOf(type.getLogicalTypeAnnotation());
  }
}
