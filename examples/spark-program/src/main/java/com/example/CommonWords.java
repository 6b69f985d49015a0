package com.example;

import io.quern.core.huffman.HuffmanTree;
import io.quern.jobs.vocab.Vocab;
import io.quern.jobs.vocab.VocabOptions;
import io.quern.jobs.vocab.VocabResult;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Prints the ten commonest words of a text file, with their counts and a code for just those. */
public final class CommonWords {
  private CommonWords() {}

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      // A job from quern-jobs takes a Dataset and gives one back.
      Dataset<Row> lines = spark.read().text(arguments[0]);
      VocabResult vocab = Vocab.run(lines, VocabOptions.builder().minCount(2).build());
      List<Row> words = vocab.words().orderBy("id").select("word", "count").takeAsList(10);

      // A kernel from quern-core takes plain arrays, and needs no Spark.
      HuffmanTree tree = HuffmanTree.of(words.stream().mapToLong(row -> row.getLong(1)).toArray());
      for (int i = 0; i < words.size(); i++) {
        Row word = words.get(i);
        System.out.printf("%s\t%d\t%d bits%n", word.getString(0), word.getLong(1), tree.length(i));
      }
    }
  }
}
