package io.quern.jobs.vocab;

import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;

import io.quern.core.PublicApi;
import io.quern.core.text.LineEncoder;
import io.quern.core.text.RunScanner;
import io.quern.core.text.Tokenizer;
import io.quern.core.text.WordIds;
import io.quern.core.text.WordList;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Tally;
import io.quern.jobs.run.Tasks;
import io.quern.jobs.run.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Turns a corpus into arrays of word ids, by the rules that its vocabulary was counted with. The
 * vocabulary is broadcast, and nothing is shuffled. A mistake of the caller's is a {@link
 * JobFailure}.
 */
@PublicApi
public final class Encode {
  static final String TABLE = "tokens";

  /** A line with more ids continues in further rows, so that no reader has to hold it whole. */
  static final int LONGEST_ROW = 100_000;

  // Each task looks up every distinct word afresh, and writes one file.
  private static final long LARGEST_TASK_BYTES = 512L << 20;

  private static final StructType SCHEMA =
      new StructType()
          .add("source", StringType, false)
          .add("position", LongType, false)
          .add("ids", createArrayType(IntegerType, false), false);

  private Encode() {}

  /** Encodes files, folders or globs. */
  public static EncodeResult run(
      SparkSession spark, List<String> paths, VocabResult vocabulary, EncodeOptions options) {
    return JobContext.call(
        spark,
        context -> {
          Corpus corpus =
              Corpus.open(
                  context,
                  paths,
                  options.textColumn,
                  options.keep,
                  options.encoding,
                  options.skipInvalid);
          return run(context, corpus, vocabulary.tokenizer, vocabulary.vocabulary.words(), options);
        });
  }

  /** Encodes the text column, or the only column. */
  public static EncodeResult run(Dataset<Row> rows, VocabResult vocabulary, EncodeOptions options) {
    return JobContext.call(
        rows.sparkSession(),
        context -> {
          Corpus corpus = Corpus.of(Table.of(rows), options.textColumn, options.skipInvalid);
          return run(context, corpus, vocabulary.tokenizer, vocabulary.vocabulary.words(), options);
        });
  }

  static EncodeResult run(
      JobContext context,
      Corpus corpus,
      Tokenizer tokenizer,
      WordList words,
      EncodeOptions options) {
    context.phase("Encoding");
    StructType schema = SCHEMA;
    JavaRDD<Passage> passages;
    if (corpus instanceof Corpus.Column text) {
      List<String> kept = text.table().columns(options.keep);
      schema = withKept(text.table().schema(kept));
      List<String> read = new ArrayList<>(List.of(text.name()));
      read.addAll(kept);
      passages = text.table().scanNumbered(read).map(Passage.OfRecord::new);
    } else if (options.keep.isEmpty()) {
      passages = corpus.passages(context, LARGEST_TASK_BYTES);
    } else {
      throw JobFailure.usage("--keep copies columns of a table, so it needs --text-column.");
    }

    int unknownId =
        options.unknown == EncodeOptions.Unknown.DROP ? LineEncoder.DROP : unknownId(words);
    int keptColumns = schema.size() - SCHEMA.size();
    boolean skipInvalid = corpus.skipInvalid();
    Broadcast<WordIds> ids = context.spark().broadcast(new WordIds(words));
    Tally tally = new Tally(context, EncodingTask.COUNTERS);
    JavaRDD<Row> rows =
        passages.mapPartitions(
            part -> {
              LineEncoder encoder =
                  new LineEncoder(
                      tokenizer, ids.value(), unknownId, LONGEST_ROW, TaskMemory.tableBytes());
              EncodingTask task =
                  new EncodingTask(
                      part,
                      new RunScanner(tokenizer),
                      encoder,
                      skipInvalid,
                      keptColumns,
                      tally.inTask());
              return Tasks.until(Tasks.closeAtEnd(task)::next);
            });
    return new EncodeResult(context, schema, rows, tally, unknownId);
  }

  /** Rows of two files with one relative name could not be told apart. */
  static void requireDistinctSources(List<InputFile> files) {
    for (int i = 1; i < files.size(); i++) {
      if (files.get(i).name().equals(files.get(i - 1).name())) {
        throw JobFailure.usage(
            "%s and %s would both be the source %s. Give their common folder, or a glob, as one --input."
                .formatted(files.get(i - 1), files.get(i), Texts.quote(files.get(i).name())));
      }
    }
  }

  private static int unknownId(WordList words) {
    return IntStream.range(0, words.size())
        .filter(id -> words.word(id).equals(WordIds.UNKNOWN))
        .findFirst()
        .orElse(words.size());
  }

  /** A kept column whose name is taken, as "source" often is, gets the prefix "input_". */
  private static StructType withKept(StructType kept) {
    StructType schema = SCHEMA;
    for (StructField field : kept.fields()) {
      String name = field.name();
      while (Arrays.stream(schema.fieldNames()).anyMatch(name::equalsIgnoreCase)) {
        name = "input_" + name;
      }
      schema = schema.add(name, field.dataType(), field.nullable(), field.metadata());
    }
    return schema;
  }
}
