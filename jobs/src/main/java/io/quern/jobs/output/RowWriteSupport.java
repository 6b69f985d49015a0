package io.quern.jobs.output;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Writes rows of plain values, and arrays of them, in the Parquet layout that Spark writes. */
final class RowWriteSupport extends WriteSupport<Row> {
  private static final String LIST = "list";
  private static final String ELEMENT = "element";
  private static final Map<DataType, PrimitiveTypeName> STORED_AS =
      Map.of(
          DataTypes.BooleanType, PrimitiveTypeName.BOOLEAN,
          DataTypes.ByteType, PrimitiveTypeName.INT32,
          DataTypes.ShortType, PrimitiveTypeName.INT32,
          DataTypes.IntegerType, PrimitiveTypeName.INT32,
          DataTypes.LongType, PrimitiveTypeName.INT64,
          DataTypes.FloatType, PrimitiveTypeName.FLOAT,
          DataTypes.DoubleType, PrimitiveTypeName.DOUBLE,
          DataTypes.StringType, PrimitiveTypeName.BINARY,
          DataTypes.BinaryType, PrimitiveTypeName.BINARY);
  private static final Map<DataType, LogicalTypeAnnotation> READ_AS =
      Map.of(
          DataTypes.ByteType, LogicalTypeAnnotation.intType(Byte.SIZE, true),
          DataTypes.ShortType, LogicalTypeAnnotation.intType(Short.SIZE, true),
          DataTypes.StringType, LogicalTypeAnnotation.stringType());

  private final StructField[] fields;
  private final PrimitiveTypeName[] storedAs;

  @SuppressWarnings("NullAway.Init") // Parquet sets it before the first row.
  private RecordConsumer out;

  RowWriteSupport(StructType schema) {
    this.fields = schema.fields();
    this.storedAs =
        Arrays.stream(fields)
            .map(field -> STORED_AS.get(valueType(field)))
            .toArray(PrimitiveTypeName[]::new);
  }

  static boolean canWrite(StructType schema) {
    return Arrays.stream(schema.fields())
        .allMatch(field -> STORED_AS.containsKey(valueType(field)));
  }

  private static DataType valueType(StructField field) {
    return field.dataType() instanceof ArrayType array ? array.elementType() : field.dataType();
  }

  @Override
  public WriteContext init(Configuration configuration) {
    List<Type> types =
        Arrays.stream(fields)
            .map(field -> type(field.name(), field.dataType(), field.nullable()))
            .toList();
    return new WriteContext(new MessageType("schema", types), Map.of());
  }

  private static Type type(String name, DataType type, boolean nullable) {
    Repetition repetition = nullable ? Repetition.OPTIONAL : Repetition.REQUIRED;
    if (type instanceof ArrayType array) {
      return Types.list(repetition)
          .element(type(ELEMENT, array.elementType(), array.containsNull()))
          .named(name);
    }
    return Types.primitive(STORED_AS.get(type), repetition).as(READ_AS.get(type)).named(name);
  }

  @Override
  public void prepareForWrite(RecordConsumer consumer) {
    this.out = consumer;
  }

  @Override
  public void write(Row row) {
    out.startMessage();
    for (int column = 0; column < fields.length; column++) {
      StructField field = fields[column];
      Object value = row.get(column);
      if (value == null) {
        if (!field.nullable()) { // Parquet would write a corrupt column without a word.
          throw new IllegalArgumentException("The column " + field.name() + " may not be null.");
        }
        continue;
      }
      out.startField(field.name(), column);
      if (field.dataType() instanceof ArrayType) {
        boolean javaArray = value.getClass().isArray();
        writeArray(javaArray ? value : row.getList(column).toArray(), storedAs[column]);
      } else {
        writeValue(value, storedAs[column]);
      }
      out.endField(field.name(), column);
    }
    out.endMessage();
  }

  private void writeArray(Object array, PrimitiveTypeName type) {
    int length = Array.getLength(array);
    out.startGroup();
    if (length > 0) {
      out.startField(LIST, 0);
      for (int i = 0; i < length; i++) {
        out.startGroup();
        writeElement(array, i, type);
        out.endGroup();
      }
      out.endField(LIST, 0);
    }
    out.endGroup();
  }

  private void writeElement(Object array, int index, PrimitiveTypeName type) {
    if (array instanceof Object[] boxed && boxed[index] == null) {
      return;
    }
    out.startField(ELEMENT, 0);
    if (array instanceof int[] ints) {
      out.addInteger(ints[index]);
    } else if (array instanceof byte[] bytes) {
      out.addInteger(bytes[index]);
    } else {
      writeValue(Array.get(array, index), type);
    }
    out.endField(ELEMENT, 0);
  }

  private void writeValue(Object value, PrimitiveTypeName type) {
    switch (type) {
      case BOOLEAN -> out.addBoolean((Boolean) value);
      case INT32 -> out.addInteger(((Number) value).intValue());
      case INT64 -> out.addLong((Long) value);
      case FLOAT -> out.addFloat((Float) value);
      case DOUBLE -> out.addDouble((Double) value);
      default ->
          out.addBinary(
              value instanceof byte[] bytes
                  ? Binary.fromReusedByteArray(bytes)
                  : Binary.fromString((String) value));
    }
  }
}
