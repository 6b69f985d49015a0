import io.quern.jobs.Main;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;

/** Runs many of Quern's command lines on one Spark, which spares each its start. */
public final class Batch {
  /** The file has a command a line, with tabs between its words. Each leaves its own --result. */
  public static void main(String[] arguments) throws Exception {
    SparkContext spark = SparkContext.getOrCreate(new SparkConf());
    PrintWriter log = new PrintWriter(System.err, true);
    for (String command : Files.readAllLines(Path.of(arguments[0]))) {
      Main.run(List.of(command.split("\t")), log, log);
    }
    spark.stop();
  }
}
