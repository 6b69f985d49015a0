package io.quern.jobs.vocab.corpus;

import io.quern.jobs.input.Input;
import io.quern.jobs.input.files.Format;
import io.quern.jobs.input.files.Formats;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.input.files.Piece;
import io.quern.jobs.input.files.Pieces;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import io.quern.jobs.run.Tasks;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The text that a job reads: plain files, or one column of a table. */
public sealed interface Corpus {
  /** What a scan of a table is taken to hold in each partition, where its size is unknown. */
  long PARTITION_BYTES = 256L << 20;

  static Corpus open(
      Input input, @Nullable String textColumn, List<String> otherColumns, boolean skipInvalid)
      throws IOException {
    ReadOptions options = skipInvalid ? input.options().skippingInvalid() : input.options();
    if (textColumn != null) {
      List<String> named = new ArrayList<>(otherColumns);
      named.add(textColumn);
      return of(input.table(options.naming(named)), textColumn, skipInvalid);
    }
    if (input.rows() != null) {
      return of(input.table(options), null, skipInvalid);
    }
    Format format =
        input.isFiles() ? Formats.of(input.files(), options, Format.TEXT) : Format.PARQUET;
    if (format != Format.TEXT) {
      throw JobFailure.usage(
          "%s, so name the column that holds the text with --text-column."
              .formatted(
                  input.catalogTable() != null
                      ? "The input is a table"
                      : input.files().get(0) + " is " + format));
    }
    options.requireNoneForTables("the input is read as plain text without --text-column");
    if (options.format() == null) {
      Unlabelled.refuseRecords(input.context().storage(), input.files());
    }
    return new Files(input.files(), options.encoding(), skipInvalid);
  }

  /** Without a name, the table's only column is taken. */
  static Corpus of(Table table, @Nullable String textColumn, boolean skipInvalid) {
    String column = table.column(textColumn == null ? "*" : textColumn);
    DataType type = table.type(column);
    if (type instanceof ArrayType
        || type instanceof MapType
        || type instanceof StructType
        || type instanceof BinaryType) {
      throw JobFailure.usage(
          "The column %s holds %s, not text.".formatted(Texts.quote(column), type.simpleString()));
    }
    return new Column(table, column, skipInvalid);
  }

  boolean skipInvalid();

  /** The chunks in no promised order, in tasks of about {@code taskBytes} at most. */
  JavaRDD<TextChunk> chunks(JobContext context, long taskBytes);

  record Files(List<InputFile> files, String encoding, boolean skipInvalid) implements Corpus {
    @Override
    public JavaRDD<TextChunk> chunks(JobContext context, long taskBytes) {
      long bytes = Pieces.taskBytes(context, files, taskBytes);
      // Pieces well under a task's size let tasks come out even.
      List<Piece> pieces =
          Pieces.cut(context, files, Charset.forName(encoding), Math.max(1, bytes / 16));
      Storage storage = context.storage();
      String charset = encoding;
      return Tasks.each(context, Pieces.pack(pieces, Pieces::cost, bytes))
          .flatMap(List::iterator)
          .map(piece -> new TextChunk.OfFile(storage, piece, Charset.forName(charset)));
    }
  }

  record Column(Table table, String name, boolean skipInvalid) implements Corpus {
    @Override
    public JavaRDD<TextChunk> chunks(JobContext context, long taskBytes) {
      return table.scan(List.of(name)).map(TextChunk.OfRecord::new);
    }
  }

  /** Roughly the bytes of text. */
  default long size(JavaRDD<TextChunk> chunks) {
    return this instanceof Files text
        ? text.files().stream().map(Piece::whole).mapToLong(Pieces::cost).sum()
        : PARTITION_BYTES * chunks.getNumPartitions();
  }

  /** Warns of what was left out. */
  default Skipped skipped(JobContext context, long invalid, long tooLong) {
    Skipped skipped =
        new Skipped(this instanceof Column column ? column.table().skipped() : 0, invalid, tooLong);
    skipped.warn(context);
    return skipped;
  }
}
