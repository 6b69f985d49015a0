package io.quern.jobs.features.predict;

import io.quern.jobs.features.binning.Block;
import io.quern.jobs.features.binning.KeptCells;
import io.quern.jobs.features.screen.RowLabels;
import io.quern.jobs.features.source.SourceRow;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import org.jspecify.annotations.Nullable;

/** What a block of new rows carries: the cells to keep, and any targets with their weights. */
final class NewRows implements Block.Cargo {
  private static final long serialVersionUID = 1;

  final KeptCells kept;
  final DoubleArrayList targets = new DoubleArrayList();
  final DoubleArrayList weights = new DoubleArrayList();
  private final @Nullable TargetReader reader;
  private final int targetCell;

  /** The target and its weight are carried after the kept cells. */
  NewRows(boolean hasId, int keptColumns, @Nullable TargetReader reader) {
    this.kept = new KeptCells(hasId, keptColumns);
    this.reader = reader;
    this.targetCell = keptColumns + (hasId ? 1 : 0);
  }

  @Override
  public void add(SourceRow row) {
    kept.add(row);
    if (reader != null) {
      double target = reader.read(row, targetCell);
      targets.add(target);
      weights.add(
          reader.weight == null || !Double.isFinite(target)
              ? 1
              : RowLabels.weight(row, targetCell + 1, reader.weight));
    }
  }
}
