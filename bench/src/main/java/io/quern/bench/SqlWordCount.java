package io.quern.bench;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.split;

import org.apache.spark.sql.SparkSession;

/** The usual Spark SQL word count: INPUT OUTPUT MIN_COUNT. It builds no tree. */
public final class SqlWordCount {
  private SqlWordCount() {}

  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    spark
        .read()
        .text(arguments[0])
        .select(explode(split(col("value"), "\\s+")).as("word"))
        .where(col("word").notEqual(""))
        .groupBy("word")
        .count()
        .where(col("count").geq(Long.parseLong(arguments[2])))
        .write()
        .mode("overwrite")
        .parquet(arguments[1]);
    spark.stop();
  }
}
