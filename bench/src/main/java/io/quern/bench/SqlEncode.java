package io.quern.bench;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** The usual way to encode on Spark, a UDF over a broadcast map: INPUT WORDS OUTPUT. */
public final class SqlEncode {
  private static final Pattern SPACES = Pattern.compile("\\s+");

  private SqlEncode() {}

  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    HashMap<String, Integer> ids = new HashMap<>();
    for (Row row : spark.read().parquet(arguments[1]).select("word", "id").collectAsList()) {
      ids.put(row.getString(0), row.getInt(1));
    }
    Broadcast<HashMap<String, Integer>> shared =
        JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(ids);
    UDF1<String, int[]> encode =
        line ->
            Arrays.stream(SPACES.split(line))
                .map(shared.value()::get)
                .filter(Objects::nonNull)
                .mapToInt(id -> id)
                .toArray();
    spark
        .read()
        .text(arguments[0])
        .select(
            udf(encode, DataTypes.createArrayType(DataTypes.IntegerType, false))
                .apply(col("value"))
                .as("ids"))
        .write()
        .mode("overwrite")
        .parquet(arguments[2]);
    spark.stop();
  }
}
