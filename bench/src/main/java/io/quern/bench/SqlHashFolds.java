package io.quern.bench;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.hash;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.pmod;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Ten folds by a hash of the patient: INPUT OUTPUT. It is given the schema and balances nothing.
 */
public final class SqlHashFolds {
  private SqlHashFolds() {}

  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    Dataset<Row> rows =
        spark
            .read()
            .option("header", true)
            .schema("record_id LONG, patient_id STRING, age LONG, labels STRING")
            .csv(arguments[0]);
    Column fold = pmod(hash(col("patient_id")), lit(10)).cast("string");
    rows.groupBy("patient_id")
        .count()
        .withColumn("fold", fold)
        .write()
        .mode("overwrite")
        .parquet(arguments[1] + "/groups");
    rows.withColumn("fold", fold).write().mode("overwrite").parquet(arguments[1] + "/rows");
    spark.stop();
  }
}
