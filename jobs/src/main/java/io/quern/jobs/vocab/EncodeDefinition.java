package io.quern.jobs.vocab;

import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;

import io.quern.jobs.entry.JobDefinition;
import io.quern.jobs.entry.Outcome;
import io.quern.jobs.entry.Sources;
import io.quern.jobs.input.Input;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.option.Option;
import io.quern.jobs.option.Options;
import io.quern.jobs.output.EarlierRun;
import io.quern.jobs.output.OutputTable;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.TaskCounters;
import io.quern.jobs.run.Tasks;
import io.quern.jobs.run.Texts;
import io.quern.jobs.vocab.corpus.Corpus;
import io.quern.jobs.vocab.corpus.CorpusOptions;
import io.quern.jobs.vocab.corpus.TextChunk;
import io.quern.jobs.vocab.encode.EncodeFindings;
import io.quern.jobs.vocab.encode.EncodingTask;
import io.quern.jobs.vocab.encode.WordEncoding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Turns a corpus into arrays of word ids. The vocabulary is broadcast, and nothing is shuffled. */
public final class EncodeDefinition implements JobDefinition {
  static final String TOKENS = "tokens";
  static final String ROWS = "rows";

  static final Option<String> VOCAB =
      Option.run("vocab", "The output of a vocab run. Its tokenizer is used.").required();
  static final Option<EncodeOptions.Unknown> UNKNOWN =
      Option.choice(
              "unknown",
              EncodeOptions.Unknown.class,
              "Drop unknown words, or write <UNK>'s id or else the vocabulary's size.")
          .withDefault(EncodeOptions.Unknown.DROP);
  static final Option<List<String>> KEEP =
      Option.columns("keep", "Columns of a table to copy into each row.");

  // Each task looks up every distinct word afresh, and writes one file.
  private static final long LARGEST_TASK_BYTES = 512L << 20;

  private static final StructType SCHEMA =
      new StructType()
          .add("source", StringType, false)
          .add("position", LongType, false)
          .add("ids", createArrayType(IntegerType, false), false);

  @Override
  public String name() {
    return "encode";
  }

  @Override
  public String description() {
    return "Turns a corpus into arrays of word ids.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(VOCAB, CorpusOptions.TEXT_COLUMN, UNKNOWN, KEEP, CorpusOptions.SKIP_INVALID);
  }

  @Override
  public Work prepare(JobContext context, Options options, Sources sources) throws IOException {
    EarlierRun vocabulary = sources.earlierRun(VOCAB, VocabDefinition.NAME);
    Input input = sources.input();
    requireDistinctSources(input.files());
    return () -> {
      Corpus corpus = CorpusOptions.open(input, options, options.get(KEEP));
      context.phase("Reading the vocabulary");
      WordEncoding encoding =
          new WordEncoding(
              context,
              vocabulary,
              VocabDefinition.tokenizerOf(vocabulary),
              options.get(UNKNOWN) == EncodeOptions.Unknown.DROP);
      return encode(context, corpus, encoding, options.get(KEEP))
          .view(ROWS, () -> withIds(context, corpus, encoding))
          .detail(encoding);
    };
  }

  private static Outcome encode(
      JobContext context, Corpus corpus, WordEncoding encoding, List<String> keep) {
    StructType schema = SCHEMA;
    JavaRDD<TextChunk> chunks;
    if (corpus instanceof Corpus.Column text) {
      List<String> kept = text.table().columns(keep);
      schema = withKept(text.table().schema(kept));
      List<String> read = new ArrayList<>(List.of(text.name()));
      read.addAll(kept);
      chunks = text.table().scanNumbered(read).map(TextChunk.OfRecord::new);
    } else if (keep.isEmpty()) {
      chunks = corpus.chunks(context, LARGEST_TASK_BYTES);
    } else {
      throw JobFailure.usage("--keep copies columns of a table, so it needs --text-column.");
    }
    int keptColumns = schema.size() - SCHEMA.size();
    boolean skipInvalid = corpus.skipInvalid();
    TaskCounters<Row> rows =
        TaskCounters.over(
            chunks,
            EncodingTask.COUNTERS,
            (part, counters) ->
                Tasks.until(
                    Tasks.closeAtEnd(encoding.task(part, skipInvalid, keptColumns, counters))
                        ::next));
    return Outcome.later(() -> EncodeFindings.of(context, corpus, encoding, rows.totals()))
        .table(OutputTable.onExecutors(TOKENS, schema, rows::rdd));
  }

  private static Dataset<Row> withIds(JobContext context, Corpus corpus, WordEncoding encoding) {
    StructField ids = SCHEMA.apply("ids");
    if (!(corpus instanceof Corpus.Column text)) {
      throw noRows();
    } else if (text.table().has(ids.name())) {
      throw JobFailure.usage(
          "The input has a column 'ids' already. Rename it, or use the table tokens.");
    }
    return text.table()
        .withColumn(context.callersSql(), ids, List.of(text.name()), encoding)
        .orElseThrow(EncodeDefinition::noRows);
  }

  private static JobFailure noRows() {
    return JobFailure.usage(
        "Only a Dataset or a catalog table has rows to add ids to. Use the table tokens.");
  }

  /** Rows of two files with one relative name could not be told apart. */
  private static void requireDistinctSources(List<InputFile> files) {
    for (int i = 1; i < files.size(); i++) {
      if (files.get(i).name().equals(files.get(i - 1).name())) {
        throw JobFailure.usage(
            "%s and %s would both be the source %s. Give their common folder, or a glob, as one --input."
                .formatted(files.get(i - 1), files.get(i), Texts.quote(files.get(i).name())));
      }
    }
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
