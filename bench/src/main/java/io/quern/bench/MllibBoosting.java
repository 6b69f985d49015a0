package io.quern.bench;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.ml.classification.GBTClassificationModel;
import org.apache.spark.ml.classification.GBTClassifier;
import org.apache.spark.ml.evaluation.BinaryClassificationEvaluator;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * MLlib's boosted trees, at depth 5 for about 31 leaves. Prints the CPU seconds that the last tree
 * took, from which a longer run can be estimated, and the held-out AUC.
 */
public final class MllibBoosting {
  private static final int DEPTH = 5;

  private MllibBoosting() {}

  /**
   * Takes a training and a test file in LIBSVM, their number of features, and two or more trees.
   */
  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    // MLlib ends each level of a tree with one such stage.
    List<Long> levelEnds = new CopyOnWriteArrayList<>();
    spark
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onStageCompleted(SparkListenerStageCompleted stage) {
                if (stage.stageInfo().name().startsWith("collectAsMap at RandomForest")) {
                  levelEnds.add(system.getProcessCpuTime());
                }
              }
            });
    GBTClassificationModel model =
        new GBTClassifier()
            .setMaxIter(Integer.parseInt(arguments[3]))
            .setMaxDepth(DEPTH)
            .setMaxBins(255)
            .setMinInstancesPerNode(20)
            .setStepSize(0.1)
            .setSeed(1)
            .fit(read(spark, arguments[0], arguments[2]));
    double auc =
        new BinaryClassificationEvaluator()
            .evaluate(model.transform(read(spark, arguments[1], arguments[2])));
    spark.stop();
    int last = levelEnds.size() - 1;
    System.out.println((levelEnds.get(last) - levelEnds.get(last - DEPTH)) / 1e9 + " " + auc);
  }

  private static Dataset<Row> read(SparkSession spark, String path, String features) {
    return spark.read().format("libsvm").option("numFeatures", features).load(path);
  }
}
