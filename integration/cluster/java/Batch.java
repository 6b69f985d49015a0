import static java.nio.charset.StandardCharsets.UTF_8;

import io.quern.jobs.Main;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;

/** Runs many of Quern's command lines on one Spark, which spares each its start. */
public final class Batch {
  /** Reads a command a line, with tabs between its words, and prints each one's status. */
  public static void main(String[] arguments) {
    SparkContext spark = SparkContext.getOrCreate(new SparkConf());
    PrintWriter log = new PrintWriter(System.err, true);
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .forEach(line -> System.out.println(Main.run(List.of(line.split("\t")), log, log)));
    spark.stop();
  }
}
