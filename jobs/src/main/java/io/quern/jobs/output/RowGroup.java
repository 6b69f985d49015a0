package io.quern.jobs.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * One Parquet row group in memory. Cells go straight to their column's writer; Parquet's record API
 * spends several times as long on finding it.
 */
@SuppressWarnings("deprecation") // The compressor type that Parquet 1.13, in Spark 3.5, asks for.
final class RowGroup {
  // Weighing the buffers visits every column, so it is done once for this much new data.
  private static final int BYTES_BETWEEN_CHECKS = 1 << 20;

  private final StructField[] fields;
  private final ColumnDescriptor[] columns;
  private final ColumnChunkPageWriteStore pages;
  private final ColumnWriteStore store;
  private final ColumnWriter[] writers;
  private final @Nullable IntArrayColumn[] intArrays;
  private final List<IntArrayColumn> allIntArrays = new ArrayList<>();
  private final long limit;
  private long rows;
  private long unweighed;

  RowGroup(
      StructField[] fields,
      MessageType schema,
      ParquetSettings settings,
      CodecFactory.BytesCompressor compressor) {
    ParquetProperties properties = settings.properties();
    this.limit = settings.rowGroupBytes();
    this.fields = fields;
    this.columns = schema.getColumns().toArray(ColumnDescriptor[]::new);
    this.pages =
        new ColumnChunkPageWriteStore(
            compressor,
            schema,
            properties.getAllocator(),
            properties.getColumnIndexTruncateLength());
    this.store =
        properties.newColumnWriteStore(
            ParquetSchema.of(Arrays.stream(fields).filter(field -> !IntArrayColumn.suits(field))),
            pages);
    this.writers = new ColumnWriter[fields.length];
    this.intArrays = new IntArrayColumn[fields.length];
    for (int i = 0; i < fields.length; i++) {
      if (IntArrayColumn.suits(fields[i])) {
        IntArrayColumn column =
            new IntArrayColumn(fields[i], columns[i], pages.getPageWriter(columns[i]));
        intArrays[i] = column;
        allIntArrays.add(column);
      } else {
        writers[i] = store.getColumnWriter(columns[i]);
      }
    }
  }

  void add(Row row) throws IOException {
    for (int i = 0; i < fields.length; i++) {
      Object value = row.get(i);
      if (value == null) {
        writeNull(i, fields[i].nullable(), 0, 0);
      } else if (fields[i].dataType() instanceof ArrayType type) {
        writeArray(i, value.getClass().isArray() ? value : row.getList(i).toArray(), type);
      } else {
        writeValue(i, value, 0);
      }
    }
    store.endRecord();
    rows++;
    unweighed += fields.length;
  }

  boolean isFull() {
    if (unweighed < BYTES_BETWEEN_CHECKS) {
      return false;
    }
    unweighed = 0;
    return store.getBufferedSize() + allIntArrays.stream().mapToLong(IntArrayColumn::bytes).sum()
        >= limit;
  }

  void writeTo(ParquetFileWriter file) throws IOException {
    store.flush();
    for (IntArrayColumn column : allIntArrays) {
      column.finishPage();
    }
    file.startBlock(rows);
    pages.flushToFileWriter(file);
    file.endBlock();
    store.close();
  }

  private void writeArray(int column, Object array, ArrayType type) throws IOException {
    IntArrayColumn whole = intArrays[column];
    if (whole != null) {
      whole.add(array);
      unweighed += (long) Integer.BYTES * Array.getLength(array);
      return;
    }
    int length = Array.getLength(array);
    int emptyLevel = fields[column].nullable() ? 1 : 0;
    if (length == 0) {
      writers[column].writeNull(0, emptyLevel);
    }
    for (int i = 0; i < length; i++) {
      Object element = Array.get(array, i);
      if (element == null) {
        writeNull(column, type.containsNull(), Math.min(i, 1), emptyLevel + 1);
      } else {
        writeValue(column, element, Math.min(i, 1));
      }
    }
  }

  private void writeNull(int column, boolean allowed, int repetition, int definition) {
    if (!allowed) { // Parquet would write a corrupt column without a word.
      throw new IllegalArgumentException(
          "The column " + fields[column].name() + " may hold no null.");
    }
    writers[column].writeNull(repetition, definition);
  }

  private void writeValue(int column, Object value, int repetition) {
    ColumnWriter writer = writers[column];
    int defined = columns[column].getMaxDefinitionLevel();
    unweighed += Long.BYTES;
    switch (columns[column].getPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> writer.write((boolean) value, repetition, defined);
      case INT32 -> writer.write(((Number) value).intValue(), repetition, defined);
      case INT64 -> writer.write((long) value, repetition, defined);
      case FLOAT -> writer.write((float) value, repetition, defined);
      case DOUBLE -> writer.write((double) value, repetition, defined);
      default -> {
        // Parquet compares, hashes and copies an array faster than the buffer of fromString.
        Binary binary =
            value instanceof byte[] bytes
                ? Binary.fromReusedByteArray(bytes)
                : Binary.fromConstantByteArray(((String) value).getBytes(UTF_8));
        unweighed += binary.length();
        writer.write(binary, repetition, defined);
      }
    }
  }
}
