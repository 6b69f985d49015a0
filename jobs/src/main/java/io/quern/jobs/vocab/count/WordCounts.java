package io.quern.jobs.vocab.count;

import io.quern.core.text.CountHistogram;
import io.quern.core.text.RunScanner;
import io.quern.core.text.Tokenizer;
import io.quern.core.text.WordCounter;
import io.quern.core.text.WordIds;
import io.quern.core.text.WordList;
import io.quern.core.text.WordMerger;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Memory;
import io.quern.jobs.run.TaskCounters;
import io.quern.jobs.run.Tasks;
import io.quern.jobs.vocab.corpus.Corpus;
import io.quern.jobs.vocab.corpus.Skipped;
import io.quern.jobs.vocab.corpus.TaskMemory;
import io.quern.jobs.vocab.corpus.TextChunk;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * A corpus's exact word counts. Tasks shuffle packed blocks by hash bucket; reducers sum one bucket
 * at a time; only a histogram and the kept words reach the driver.
 *
 * @param kept in rank order
 */
public record WordCounts(WordList kept, CountHistogram histogram, long lineFeeds, Skipped skipped) {
  // Each task pays for every distinct word that it meets, so few long tasks are cheapest.
  private static final long LARGEST_TASK_BYTES = 2L << 30;

  // If every word of this much text were new, its bucket would still fit a small task.
  private static final long BUCKET_BYTES = 16L << 20;
  private static final int FEWEST_BUCKETS = 16;
  private static final int MOST_BUCKETS = 1 << 17;

  // Half of Spark's default limit on one action's results.
  private static final long LARGEST_RESULTS = 512L << 20;

  private record Share(CountHistogram histogram, WordList kept, boolean overflowed)
      implements Serializable {}

  public static WordCounts of(
      JobContext context,
      Corpus corpus,
      Tokenizer tokenizer,
      @Nullable WordIds dictionary,
      long minCount,
      int maxSize) {
    context.phase("Counting words");
    JavaRDD<TextChunk> chunks = corpus.chunks(context, LARGEST_TASK_BYTES);
    int partitions = Math.max(1, Math.min(MOST_BUCKETS, chunks.getNumPartitions()));
    TaskCounters<Tuple2<Integer, WordList>> counted =
        count(context, corpus, chunks, partitions, tokenizer, dictionary);
    JavaPairRDD<Integer, WordList> blocks =
        JavaPairRDD.fromJavaRDD(counted.rdd())
            .repartitionAndSortWithinPartitions(new HashPartitioner(partitions));

    // Most vocabularies are small enough to come back with their histogram, in one action.
    long shareBytes =
        context.sizeSetting("resultSize", Math.min(LARGEST_RESULTS, Memory.available() / 8))
            / blocks.getNumPartitions();
    List<Share> shares = Tasks.collect(merge(blocks, minCount, maxSize, shareBytes));
    CountHistogram histogram = new CountHistogram();
    shares.forEach(share -> histogram.add(share.histogram()));
    long lowestKept = VocabularySize.requireFits(histogram, minCount, maxSize);

    WordList kept;
    if (shares.stream().anyMatch(Share::overflowed)) {
      context.phase("Collecting words");
      kept =
          mergeRanked(
              merge(blocks, lowestKept, maxSize, Long.MAX_VALUE).map(Share::kept).toLocalIterator(),
              maxSize);
    } else {
      kept = mergeRanked(shares.stream().map(Share::kept).iterator(), maxSize);
    }
    long[] totals = counted.totals();
    Skipped skipped =
        corpus.skipped(context, totals[CountingTask.INVALID], totals[CountingTask.TOO_LONG]);
    return new WordCounts(kept, histogram, totals[CountingTask.LINE_FEEDS], skipped);
  }

  /** Blocks of counted words, under the numbers of their buckets. */
  private static TaskCounters<Tuple2<Integer, WordList>> count(
      JobContext context,
      Corpus corpus,
      JavaRDD<TextChunk> chunks,
      int partitions,
      Tokenizer tokenizer,
      @Nullable WordIds dictionary) {
    long wanted =
        Math.min(MOST_BUCKETS, Math.max(FEWEST_BUCKETS, corpus.size(chunks) / BUCKET_BYTES));
    int buckets = (int) (wanted + partitions - 1) / partitions * partitions;
    boolean skipInvalid = corpus.skipInvalid();
    Broadcast<WordIds> known = dictionary == null ? null : context.spark().broadcast(dictionary);
    return TaskCounters.over(
        chunks,
        CountingTask.COUNTERS,
        (part, counters) -> {
          WordCounter counter = new WordCounter(tokenizer, known == null ? null : known.value());
          CountingTask.Settings settings =
              new CountingTask.Settings(buckets, TaskMemory.tableBytes(), skipInvalid);
          CountingTask task =
              new CountingTask(part, new RunScanner(tokenizer), counter, settings, counters);
          return Tasks.until(Tasks.closeAtEnd(task)::next);
        });
  }

  private static JavaRDD<Share> merge(
      JavaPairRDD<Integer, WordList> blocks, long minCount, int maxSize, long mostBytes) {
    return blocks.mapPartitions(
        sorted -> {
          WordMerger merger = new WordMerger(minCount, maxSize, mostBytes);
          int bucket = -1;
          while (sorted.hasNext()) {
            Tuple2<Integer, WordList> block = sorted.next();
            if (block._1() != bucket) {
              merger.finishBucket();
              bucket = block._1();
            }
            merger.add(block._2());
          }
          merger.finishBucket();
          return List.of(new Share(merger.histogram(), merger.kept(), merger.overflowed()))
              .iterator();
        });
  }

  /** Merges lists of like size as they arrive, so a word is copied O(log lists) times. */
  private static WordList mergeRanked(Iterator<WordList> lists, int maxSize) {
    List<WordList> stack = new ArrayList<>();
    while (lists.hasNext()) {
      WordList top = lists.next();
      while (!stack.isEmpty()
          && (!lists.hasNext() || stack.get(stack.size() - 1).size() <= 2L * top.size())) {
        top = stack.remove(stack.size() - 1).mergedWith(top, maxSize);
      }
      stack.add(top);
    }
    return stack.get(0);
  }
}
