package io.quern.jobs.vocab.words;

import static org.apache.spark.sql.types.DataTypes.ByteType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;

import io.quern.core.huffman.HuffmanTree;
import io.quern.core.text.WordList;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Tasks;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** Words in rank order, which gives their ids, and their Huffman tree. */
public record Vocabulary(WordList words, HuffmanTree tree) {
  public static final String TABLE = "words";
  public static final StructType SCHEMA =
      new StructType()
          .add("id", IntegerType, false)
          .add("word", StringType, false)
          .add("count", LongType, false)
          .add("code", createArrayType(ByteType, false), false)
          .add("path", createArrayType(IntegerType, false), false);

  // A small vocabulary is one file; a task's slice stays far below Spark's message limit.
  private static final int SMALLEST_SLICE = 50_000;
  private static final int LARGEST_SLICE = 1_000_000;

  private record Slice(int firstId, WordList words) implements Serializable {}

  public static Vocabulary of(WordList ranked) {
    return new Vocabulary(ranked, HuffmanTree.of(ranked.counts()));
  }

  /**
   * The rows of {@link #SCHEMA}. Executors expand the paths, which are many times the tree's size.
   */
  public JavaRDD<Row> rows(JobContext context) {
    int perCore = size() / context.parallelism();
    int waves = perCore / LARGEST_SLICE + 1;
    int step = Math.max(SMALLEST_SLICE, perCore / waves + 1);
    List<Slice> slices = new ArrayList<>();
    for (int from = 0; from < size(); from += step) {
      slices.add(new Slice(from, words.slice(from, Math.min(size(), from + step))));
    }
    Broadcast<HuffmanTree> shared = context.spark().broadcast(tree);
    return Tasks.each(context, slices).flatMap(slice -> rows(slice, shared.value()));
  }

  private static Iterator<Row> rows(Slice slice, HuffmanTree tree) {
    return IntStream.range(0, slice.words().size())
        .mapToObj(
            index -> {
              int id = slice.firstId() + index;
              return RowFactory.create(
                  id,
                  slice.words().word(index),
                  slice.words().count(index),
                  tree.code(id),
                  tree.path(id));
            })
        .iterator();
  }

  public int size() {
    return words.size();
  }

  long tokens() {
    return IntStream.range(0, size()).mapToLong(words::count).sum();
  }

  /** The sum of count times code length. */
  long weightedLength() {
    return IntStream.range(0, size()).mapToLong(id -> words.count(id) * tree.length(id)).sum();
  }

  int longestCode() {
    return IntStream.range(0, size()).map(tree::length).max().orElse(0);
  }

  /** In bits a kept token: what no code can beat. */
  double entropy() {
    double tokens = (double) tokens();
    double entropy = 0;
    for (int from = 0, to = 0; from < size(); from = to) {
      while (to < size() && words.count(to) == words.count(from)) {
        to++;
      }
      double share = words.count(from) / tokens;
      entropy -= (to - from) * share * StrictMath.log(share) / StrictMath.log(2);
    }
    return entropy;
  }
}
