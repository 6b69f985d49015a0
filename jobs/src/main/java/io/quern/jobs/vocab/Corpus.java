package io.quern.jobs.vocab;

import io.quern.jobs.command.InputOptions;
import io.quern.jobs.input.Format;
import io.quern.jobs.input.Formats;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.InputFiles;
import io.quern.jobs.input.Piece;
import io.quern.jobs.input.Pieces;
import io.quern.jobs.input.ReadOptions;
import io.quern.jobs.input.Table;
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
sealed interface Corpus {
  /** What a scan of a table is taken to hold in each partition, where its size is unknown. */
  long PARTITION_BYTES = 256L << 20;

  static Corpus open(
      InputOptions.Input input,
      @Nullable String textColumn,
      List<String> otherColumns,
      boolean skipInvalid)
      throws IOException {
    ReadOptions options = skipInvalid ? input.options().skippingInvalid() : input.options();
    if (textColumn != null) {
      List<String> named = new ArrayList<>(otherColumns);
      named.add(textColumn);
      return of(input.table(options.naming(named)), textColumn, skipInvalid);
    }
    Format format =
        input.catalogTable() != null
            ? Format.PARQUET
            : Formats.of(input.files(), options, Format.TEXT);
    if (format != Format.TEXT) {
      throw JobFailure.usage(
          "%s, so name the column that holds the text with --text-column."
              .formatted(
                  input.catalogTable() != null
                      ? "The input is a table"
                      : input.files().get(0) + " is " + format));
    } else if (options.where() != null) {
      throw JobFailure.usage("--where filters a table's rows, so it needs --text-column.");
    }
    if (options.format() == null) {
      Unlabelled.refuseRecords(input.context().storage(), input.files());
    }
    return new Files(input.files(), options.encoding(), skipInvalid);
  }

  static Corpus open(
      JobContext context,
      List<String> paths,
      @Nullable String textColumn,
      List<String> otherColumns,
      Charset charset,
      boolean skipInvalid)
      throws IOException {
    if (paths.isEmpty()) {
      throw JobFailure.usage("Give at least one path.");
    }
    List<InputFile> files = InputFiles.list(context, paths, List.of());
    ReadOptions options =
        new ReadOptions(null, charset.name(), null, true, null, List.of(), List.of(), false);
    return open(
        new InputOptions.Input(context, files, null, options),
        textColumn,
        otherColumns,
        skipInvalid);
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

  /** The passages in no promised order, in tasks of about {@code taskBytes} at most. */
  JavaRDD<Passage> passages(JobContext context, long taskBytes);

  record Files(List<InputFile> files, String encoding, boolean skipInvalid) implements Corpus {
    @Override
    public JavaRDD<Passage> passages(JobContext context, long taskBytes) {
      long bytes = Pieces.taskBytes(context, files, taskBytes);
      // Pieces well under a task's size let tasks come out even.
      List<Piece> pieces =
          Pieces.cut(context, files, Charset.forName(encoding), Math.max(1, bytes / 16));
      Storage storage = context.storage();
      String charset = encoding;
      return Tasks.each(context, Pieces.pack(pieces, Pieces::cost, bytes))
          .flatMap(List::iterator)
          .map(piece -> new Passage.OfFile(storage, piece, Charset.forName(charset)));
    }
  }

  record Column(Table table, String name, boolean skipInvalid) implements Corpus {
    @Override
    public JavaRDD<Passage> passages(JobContext context, long taskBytes) {
      return table.scan(List.of(name)).map(Passage.OfRecord::new);
    }
  }

  /** Roughly the bytes of text. */
  default long size(JavaRDD<Passage> passages) {
    return this instanceof Files text
        ? text.files().stream().map(Piece::whole).mapToLong(Pieces::cost).sum()
        : PARTITION_BYTES * passages.getNumPartitions();
  }

  /** Warns of what was left out. */
  default Skipped skipped(JobContext context, long invalid, long tooLong) {
    Skipped skipped =
        new Skipped(this instanceof Column column ? column.table().skipped() : 0, invalid, tooLong);
    skipped.warn(context);
    return skipped;
  }
}
