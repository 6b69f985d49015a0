package io.quern.jobs.vocab.count;

import io.quern.core.text.RunScanner;
import io.quern.core.text.WordCounter;
import io.quern.core.text.WordList;
import io.quern.jobs.vocab.corpus.TextChunk;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * One task's count: a single table over all its chunks, drained into blocks whenever it is full.
 */
public final class CountingTask implements Closeable {
  static final int LINE_FEEDS = 0;
  public static final int INVALID = 1;
  public static final int TOO_LONG = 2;
  public static final int COUNTERS = 3;

  // Java serialization holds on to the last hundred blocks of each shuffle stream.
  private static final int BLOCK_WORDS = 4096;

  private final Iterator<TextChunk> chunks;
  private final RunScanner scanner;
  private final WordCounter counter;
  private final Settings settings;
  private final long[] counters;
  private final Queue<Tuple2<Integer, WordList>> blocks = new ArrayDeque<>();
  private @Nullable TextChunk chunk;
  private Closeable open = () -> {};
  private boolean done;

  record Settings(int buckets, long budget, boolean skipInvalid) {}

  CountingTask(
      Iterator<TextChunk> chunks,
      RunScanner scanner,
      WordCounter counter,
      Settings settings,
      long[] counters) {
    this.chunks = chunks;
    this.scanner = scanner;
    this.counter = counter;
    this.settings = settings;
    this.counters = counters;
  }

  /** The next block under its bucket's number, or null at the end. */
  public @Nullable Tuple2<Integer, WordList> next() throws IOException {
    while (blocks.isEmpty() && !done) {
      do {
        done = !countNextBuffer();
      } while (!done && counter.bytes() < settings.budget());
      drain();
    }
    return blocks.poll();
  }

  private boolean countNextBuffer() throws IOException {
    while (chunk == null || !scanner.next()) {
      open.close();
      if (!chunks.hasNext()) {
        return false;
      }
      chunk = chunks.next();
      open = chunk.openWords(scanner);
      counters[LINE_FEEDS] += chunk instanceof TextChunk.OfRecord ? 1 : 0;
    }
    counter.add(scanner);
    counters[LINE_FEEDS] += scanner.lineFeedCount();
    if (counter.metInvalid() && !settings.skipInvalid()) {
      throw chunk.undecodable();
    }
    return true;
  }

  private void drain() {
    WordList[] buckets = counter.drain(settings.buckets());
    for (int bucket = 0; bucket < buckets.length; bucket++) {
      WordList words = buckets[bucket];
      for (int from = 0; from < words.size(); from += BLOCK_WORDS) {
        blocks.add(
            new Tuple2<>(bucket, words.slice(from, Math.min(words.size(), from + BLOCK_WORDS))));
      }
      buckets[bucket] = new WordList(); // Frees each as it is copied.
    }
    counters[INVALID] = counter.invalid();
    counters[TOO_LONG] = counter.tooLong() + scanner.tooLong();
  }

  @Override
  public void close() throws IOException {
    open.close();
  }
}
