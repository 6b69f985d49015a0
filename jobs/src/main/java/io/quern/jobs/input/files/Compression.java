package io.quern.jobs.input.files;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Locale;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.FilenameUtils;

/** How a file is compressed, by its extension. Concatenated members are all read. */
enum Compression {
  NONE,
  GZIP,
  BZIP2,
  ZSTD;

  private static final int BUFFER_BYTES = 1 << 16;

  // The largest window that `zstd --long` writes.
  private static final int ZSTD_WINDOW_LOG = 31;

  static Compression ofName(String name) {
    return switch (FilenameUtils.getExtension(name.toLowerCase(Locale.ROOT))) {
      case "gz", "gzip", "bgz" -> GZIP;
      case "bz2" -> BZIP2;
      case "zst", "zstd" -> ZSTD;
      default -> NONE;
    };
  }

  InputStream expand(InputStream stored) throws IOException {
    InputStream buffered = new BufferedInputStream(stored, BUFFER_BYTES);
    return switch (this) {
      case NONE -> buffered;
      case GZIP ->
          GzipCompressorInputStream.builder()
              .setInputStream(buffered)
              .setDecompressConcatenated(true)
              .get();
      case BZIP2 -> new BZip2CompressorInputStream(buffered, true);
      // Hadoop's codec needs native libraries that Spark does not bring; Spark's zstd-jni has its
      // own.
      case ZSTD ->
          new ZstdInputStreamNoFinalizer(new LastByteApart(buffered)).setLongMax(ZSTD_WINDOW_LOG);
    };
  }

  /**
   * Keeps the last byte of each read for the next. zstd-jni takes the end of its input for a clean
   * one if any frame ended within its last read, so that read must hold a single byte.
   */
  private static final class LastByteApart extends PushbackInputStream {
    LastByteApart(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count = super.read(into, offset, length);
      if (count > 1) {
        unread(into[offset + --count]);
      }
      return count;
    }
  }
}
