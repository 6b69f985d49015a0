package io.quern.jobs.vocab.encode;

import io.quern.jobs.output.OutputFile;
import io.quern.jobs.vocab.corpus.TextChunk;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * One task's exported files. Their names sort in the corpus's order: those of text files by the
 * task's number, and those of a table, whose rows Spark deals in any order, by their first
 * record's.
 */
final class Shards {
  private final EncodingTask task;
  private final Encoding encoding;

  // The chunk of the batch that is still to be written, or null at the end.
  private @Nullable TextChunk waiting;
  private int started;
  private @Nullable ShardWriter unwritten;
  private Optional<OutputFile> index = Optional.empty();

  Shards(EncodingTask task, Encoding encoding) throws IOException {
    this.task = task;
    this.encoding = encoding;
    waiting = task.advance();
  }

  /** The next file, or null at the end. The text is encoded while a main file is written. */
  @Nullable OutputFile next() throws IOException {
    if (unwritten != null) { // The caller wants only the counters.
      write(unwritten, OutputStream.nullOutputStream());
    }
    if (index.isPresent()) {
      OutputFile file = index.get();
      index = Optional.empty();
      return file;
    }
    ShardWriter writer = encoding.shardWriter();
    while (waiting != null && !writer.wants(task.batch())) {
      waiting = task.advance();
    }
    if (waiting == null) {
      return null;
    }
    String name =
        waiting instanceof TextChunk.OfRecord record
            ? String.format(Locale.ROOT, "part-%012d", record.row().number())
            : String.format(Locale.ROOT, "part-%06d-%04d", TaskContext.getPartitionId(), started++);
    unwritten = writer;
    index = writer.index(name);
    return new OutputFile(writer.path(name), out -> write(writer, out));
  }

  private void write(ShardWriter writer, OutputStream out) throws IOException {
    unwritten = null;
    long number;
    do {
      number = recordNumber();
      writer.write(task.batch(), out);
      waiting = task.advance();
    } while (waiting != null && !writer.isFull() && (number < 0 || recordNumber() == number + 1));
  }

  private long recordNumber() {
    return waiting instanceof TextChunk.OfRecord record ? record.row().number() : -1;
  }
}
