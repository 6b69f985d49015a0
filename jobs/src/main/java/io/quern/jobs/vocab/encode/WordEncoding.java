package io.quern.jobs.vocab.encode;

import io.quern.core.text.LineEncoder;
import io.quern.core.text.RunScanner;
import io.quern.core.text.Tokenizer;
import io.quern.core.text.WordIds;
import io.quern.core.text.WordList;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.output.EarlierRun;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Memory;
import io.quern.jobs.run.Texts;
import io.quern.jobs.vocab.corpus.TaskMemory;
import io.quern.jobs.vocab.corpus.TextChunk;
import io.quern.jobs.vocab.count.VocabularySize;
import io.quern.jobs.vocab.words.Vocabulary;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A broadcast vocabulary, and the rules by which tasks look words up in it. */
public final class WordEncoding implements Table.CellMaker {
  private static final long serialVersionUID = 1;

  /** A line with more ids continues in further rows, so that no reader has to hold it whole. */
  public static final int LONGEST_ROW = 100_000;

  // Only for the memory check, which comes before the words are read.
  private static final int TYPICAL_WORD_BYTES = 12;

  private final Tokenizer tokenizer;
  private final Broadcast<WordIds> ids;
  private final int size;
  private final int unknownId;
  private transient @Nullable EncodingTask single;

  public WordEncoding(
      JobContext context, EarlierRun vocabulary, Tokenizer tokenizer, boolean dropsUnknown)
      throws IOException {
    WordList words = read(vocabulary);
    this.tokenizer = tokenizer;
    ids = context.spark().broadcast(new WordIds(words));
    size = words.size();
    unknownId = dropsUnknown ? LineEncoder.DROP : unknownId(words);
  }

  public int size() {
    return size;
  }

  public int unknownId() {
    return unknownId;
  }

  public EncodingTask task(
      Iterator<TextChunk> chunks, boolean skipInvalid, int keptColumns, long[] counters) {
    LineEncoder encoder =
        new LineEncoder(tokenizer, ids.value(), unknownId, LONGEST_ROW, TaskMemory.tableBytes());
    return new EncodingTask(
        chunks, new RunScanner(tokenizer), encoder, skipInvalid, keptColumns, counters);
  }

  /**
   * The ids of one row of a query. Each task has its own copy of this, but the driver shares one.
   */
  @Override
  public synchronized int[] make(TableRow row) throws IOException {
    if (single == null) {
      single = task(Collections.emptyIterator(), true, 0, new long[EncodingTask.COUNTERS]);
    }
    return single.ids(new TextChunk.OfRecord(row));
  }

  /** The table's rows hold the words in the order of their ids. */
  private static WordList read(EarlierRun run) throws IOException {
    long size = run.rows(Vocabulary.TABLE);
    Memory.requireOnDriver(
        VocabularySize.driverBytes(size, TYPICAL_WORD_BYTES * size), Texts.count(size, "word"), "");
    WordList words = new WordList();
    StructType word = new StructType(new StructField[] {Vocabulary.SCHEMA.apply("word")});
    run.read(Vocabulary.TABLE, word, row -> words.add(row.getString(0), 0));
    return words.slice(0, words.size());
  }

  private static int unknownId(WordList words) {
    return IntStream.range(0, words.size())
        .filter(id -> words.word(id).equals(WordIds.UNKNOWN))
        .findFirst()
        .orElse(words.size());
  }
}
