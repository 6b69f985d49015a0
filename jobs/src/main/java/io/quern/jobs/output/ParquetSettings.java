package io.quern.jobs.output;

import io.quern.jobs.run.Memory;
import io.quern.jobs.run.Storage;
import java.util.Locale;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * How a file of this width is written within a task's share of the heap.
 *
 * @param rowGroupBytes the most that is buffered
 */
record ParquetSettings(
    CompressionCodecName codec, long rowGroupBytes, ParquetProperties properties) {
  static final String CODEC = "spark.sql.parquet.compression.codec";

  // Half of Parquet's default, since every running task buffers one.
  private static final long LARGEST_ROW_GROUP = 64L << 20;
  private static final long SMALLEST_ROW_GROUP = 4L << 20;
  // About what a column's dictionary writer allocates, however few its values.
  private static final long DICTIONARY_BYTES = 32L << 10;

  static ParquetSettings of(Storage storage, int columns) {
    String codec = storage.configuration().get(CODEC, "snappy").toUpperCase(Locale.ROOT);
    long share = Memory.available() / Runtime.getRuntime().availableProcessors() / 4;
    long rowGroupBytes = Math.max(SMALLEST_ROW_GROUP, Math.min(LARGEST_ROW_GROUP, share));
    return new ParquetSettings(
        codec.equals("NONE")
            ? CompressionCodecName.UNCOMPRESSED
            : CompressionCodecName.valueOf(codec),
        rowGroupBytes,
        ParquetProperties.builder()
            .withDictionaryEncoding(columns * DICTIONARY_BYTES <= share)
            // By default a page is first weighed after 100 rows, which may be 100 images.
            .withMinRowCountForPageSizeCheck(4)
            .build());
  }
}
