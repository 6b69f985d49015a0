package io.quern.jobs.features.binning;

import io.quern.core.flock.BinnedRows;
import io.quern.core.flock.Binning;
import io.quern.core.flock.Conflicts;
import io.quern.core.flock.FeatureRow;
import io.quern.jobs.features.source.FeatureSource;
import io.quern.jobs.features.source.SourceRow;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * The whole input as cached blocks of hot bins. The pass that bins it also finds which features
 * meet in a row, so packing, which must wait for that, does not read the input again.
 *
 * @param <C> what each block carries beside its features
 */
public final class BinnedInput<C extends BinnedInput.Cargo> implements AutoCloseable {
  // A block of at most 4 MB is cheap to spill, and large enough that its overhead does not show.
  private static final int BLOCK_CELLS = 1 << 20;
  private static final int BLOCK_ROWS = 1 << 16;

  /** Gathers the carried cells of one block. */
  public interface Cargo extends Serializable {
    void add(SourceRow example);
  }

  public interface CargoMaker<C> extends Supplier<C>, Serializable {}

  /** Rows that follow each other in input order. Not a record, as Kryo may have to spill it. */
  public static final class Block<C> implements Serializable {
    private static final long serialVersionUID = 1;

    public final long firstNumber;
    public final BinnedRows rows;
    public final C cargo;
    public final long ignoredCells;

    Block(long firstNumber, BinnedRows rows, C cargo, long ignoredCells) {
      this.firstNumber = firstNumber;
      this.rows = rows;
      this.cargo = cargo;
      this.ignoredCells = ignoredCells;
    }
  }

  private static final class Census implements Serializable {
    private static final long serialVersionUID = 1;

    final Conflicts conflicts;
    long rows;
    long ignoredCells;

    Census(Binning binning, Iterator<? extends Block<?>> blocks) {
      conflicts = new Conflicts(binning);
      while (blocks.hasNext()) {
        Block<?> block = blocks.next();
        conflicts.add(binning, block.rows);
        rows += block.rows.rows();
        ignoredCells += block.ignoredCells;
      }
    }

    Census merge(Census other) {
      conflicts.merge(other.conflicts);
      rows += other.rows;
      ignoredCells += other.ignoredCells;
      return this;
    }
  }

  public final JavaRDD<Block<C>> blocks;
  private final Binning binning;
  private final Census census;

  public BinnedInput(JavaRDD<SourceRow> examples, Binning binning, CargoMaker<C> newCargo) {
    this.binning = binning;
    blocks =
        examples
            .mapPartitions(rows -> new Cutter<>(rows, binning, newCargo))
            .persist(StorageLevel.MEMORY_AND_DISK());
    if (blocks.getNumPartitions() == 0) {
      throw FeatureSource.noRows();
    }
    census =
        blocks
            .mapPartitions(part -> List.of(new Census(binning, part)).iterator())
            .treeReduce(Census::merge);
    if (census.rows == 0) {
      throw FeatureSource.noRows();
    }
  }

  public long rows() {
    return census.rows;
  }

  /** The non-zero cells that belong to no feature. */
  public long ignoredCells() {
    return census.ignoredCells;
  }

  public Conflicts conflicts() {
    return census.conflicts;
  }

  public long hotRows(int feature) {
    return IntStream.range(0, binning.bins(feature).count())
        .mapToLong(bin -> census.conflicts.hotRows(binning, feature, bin))
        .sum();
  }

  public long rowsIn(int feature, int bin) {
    return bin == binning.bins(feature).cold()
        ? rows() - hotRows(feature)
        : census.conflicts.hotRows(binning, feature, bin);
  }

  @Override
  public void close() {
    blocks.unpersist(false);
  }

  /** Bins rows, and starts a new block when one is full or the row numbers jump. */
  private static final class Cutter<C extends Cargo> implements Iterator<Block<C>> {
    private final Iterator<SourceRow> examples;
    private final BinnedRows.Builder binned;
    private final Supplier<C> newCargo;
    private final FeatureRow row = new FeatureRow();
    private @Nullable SourceRow waiting;

    Cutter(Iterator<SourceRow> examples, Binning binning, Supplier<C> newCargo) {
      this.examples = examples;
      this.binned = BinnedRows.builder(binning);
      this.newCargo = newCargo;
      advance();
    }

    @Override
    public boolean hasNext() {
      return waiting != null;
    }

    @Override
    public Block<C> next() {
      long first = Objects.requireNonNull(waiting).number();
      C cargo = newCargo.get();
      long ignored = 0;
      for (int size = 0; size < BLOCK_ROWS && binned.hotCells() < BLOCK_CELLS; size++) {
        if (waiting == null || waiting.number() != first + size) {
          break;
        }
        row.clear();
        ignored += waiting.features(row);
        binned.add(row);
        cargo.add(waiting);
        advance();
      }
      return new Block<>(first, binned.build(), cargo, ignored);
    }

    private void advance() {
      waiting = examples.hasNext() ? examples.next() : null;
    }
  }
}
