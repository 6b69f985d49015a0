package io.quern.jobs.vocab.encode;

import io.quern.core.text.LineEncoder;
import io.quern.core.text.RunScanner;
import io.quern.jobs.vocab.corpus.TextChunk;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/** One task's encoding: its chunks' rows, a buffer of text at a time. */
public final class EncodingTask implements Closeable {
  static final int KNOWN = 0;
  public static final int UNKNOWN = 1;
  public static final int INVALID = 2;
  public static final int TOO_LONG = 3;

  /** Counter {@code LENGTHS + b} counts the rows whose number of ids has b bits. */
  static final int LENGTHS = 4;

  public static final int COUNTERS = LENGTHS + Integer.SIZE;

  private final Iterator<TextChunk> chunks;
  private final RunScanner scanner;
  private final LineEncoder encoder;
  private final boolean skipInvalid;
  private final int keptColumns;
  private final long[] counters;
  private final Queue<Row> rows = new ArrayDeque<>();
  private TextChunk.@Nullable OfFile file;
  private Closeable open = () -> {};

  EncodingTask(
      Iterator<TextChunk> chunks,
      RunScanner scanner,
      LineEncoder encoder,
      boolean skipInvalid,
      int keptColumns,
      long[] counters) {
    this.chunks = chunks;
    this.scanner = scanner;
    this.encoder = encoder;
    this.skipInvalid = skipInvalid;
    this.keptColumns = keptColumns;
    this.counters = counters;
  }

  /** The next row, or null at the end. */
  public @Nullable Row next() throws IOException {
    while (rows.isEmpty() && (file != null || chunks.hasNext())) {
      TextChunk chunk = file != null ? file : chunks.next();
      if (chunk instanceof TextChunk.OfFile lines) {
        encodeNextBuffer(lines);
      } else if (chunk instanceof TextChunk.OfRecord record) {
        encode(record);
      }
      if (encoder.invalid() > 0 && !skipInvalid) {
        throw chunk.undecodable();
      }
      counters[KNOWN] = encoder.known();
      counters[UNKNOWN] = encoder.unknown();
      counters[INVALID] = encoder.invalid();
      counters[TOO_LONG] = encoder.tooLong() + scanner.tooLong();
    }
    return rows.poll();
  }

  private void encodeNextBuffer(TextChunk.OfFile lines) throws IOException {
    if (file == null) {
      file = lines;
      open = lines.openLines(scanner::open);
      encoder.start(scanner.base());
    }
    String source = lines.piece().file().name();
    LineEncoder.Sink sink = (offset, ids) -> add(ids, source, offset, ids);
    if (scanner.next()) {
      encoder.addLines(scanner, sink);
      return;
    }
    if (encoder.rowOffset() < scanner.readTo()) { // The last line has no line feed.
      encoder.finishRow(sink);
    }
    open.close();
    file = null;
  }

  /** A record stays one row however long it is: it was one value in memory already. */
  public int[] ids(TextChunk.OfRecord record) throws IOException {
    record.openWords(scanner).close();
    while (scanner.next()) {
      encoder.addRecord(scanner);
    }
    int[][] row = new int[1][];
    encoder.finishRow((offset, ids) -> row[0] = ids);
    return row[0];
  }

  private void encode(TextChunk.OfRecord record) throws IOException {
    int[] ids = ids(record);
    @Nullable Object[] values = new Object[3 + keptColumns];
    values[0] = record.row().source();
    values[1] = record.row().position();
    values[2] = ids;
    for (int kept = 0; kept < keptColumns; kept++) {
      values[3 + kept] = record.row().stored(1 + kept);
    }
    add(ids, values);
  }

  private void add(int[] ids, @Nullable Object... values) {
    counters[LENGTHS + Integer.SIZE - Integer.numberOfLeadingZeros(ids.length)]++;
    rows.add(RowFactory.create(values));
  }

  @Override
  public void close() throws IOException {
    open.close();
  }
}
