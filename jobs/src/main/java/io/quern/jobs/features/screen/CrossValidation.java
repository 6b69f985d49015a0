package io.quern.jobs.features.screen;

import io.quern.core.boost.BoostOptions;
import io.quern.core.boost.Booster;
import io.quern.core.boost.Model;
import io.quern.core.boost.Trial;
import io.quern.core.flock.FlockTable;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Memory;
import io.quern.jobs.run.Tasks;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.broadcast.Broadcast;

/** Trains each model in a task of its own, on one broadcast copy of the packed table. */
public final class CrossValidation {

  /** A model, and its predictions for the rows that it is scored on, by output and then row. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Fit(int fold, Model model, double[][] predictions) implements Serializable {}

  /** What every task reads. Not a record, as Kryo may have to write it. */
  private static final class Data implements Serializable {
    private static final long serialVersionUID = 1;

    final FlockTable table;
    final double[] targets;
    final FoldRoles folds;

    Data(FlockTable table, double[] targets, FoldRoles folds) {
      this.table = table;
      this.targets = targets;
      this.folds = folds;
    }
  }

  private CrossValidation() {}

  /**
   * Returns the models in order of their folds.
   *
   * @param sharedBytes what an executor holds once, however many models it trains
   * @param taskBytes what each model needs beside that
   */
  public static List<Fit> run(
      JobContext context,
      FlockTable table,
      Target target,
      FoldRoles folds,
      BoostOptions options,
      long sharedBytes,
      long taskBytes) {
    Broadcast<Data> data = context.spark().broadcast(new Data(table, target.values, folds));
    try {
      return Tasks.collect(
          Tasks.each(context, folds.models())
              .map(
                  fold ->
                      Memory.inTurn(
                          share(sharedBytes, taskBytes), () -> fit(data.value(), fold, options))));
    } finally {
      data.destroy(false);
    }
  }

  private static Fit fit(Data data, int fold, BoostOptions options) {
    int[] rows = data.folds.trainingRows(fold);
    Model model = Booster.train(data.table.select(rows), Trial.pick(data.targets, rows), options);
    return new Fit(fold, model, model.predict(data.table.select(data.folds.scoredRows(fold))));
  }

  /** A model's own bytes, and as large a part of the shared ones as it takes of the rest. */
  private static long share(long sharedBytes, long taskBytes) {
    long room = Memory.available() - sharedBytes;
    if (taskBytes > room) {
      throw JobFailure.badInput(
          ("Training one model needs an executor heap of %d MiB, and it has %d. Raise --executor-memory,"
                  + " or --driver-memory when Spark runs locally, or screen fewer rows.")
              .formatted(Memory.heapMibFor(sharedBytes + taskBytes), Memory.heapMib()));
    }
    return (long) (Memory.available() * (taskBytes / (double) room));
  }
}
