package io.quern.jobs.features.source;

import io.quern.core.flock.BinFinder;
import io.quern.core.flock.Bins;
import io.quern.core.flock.FeatureRow;
import io.quern.jobs.input.table.ColumnNames;
import io.quern.jobs.input.table.Spelling;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table, each of whose columns is one feature or a vector of them. */
public final class TableSource implements FeatureSource {
  /** A text column with more levels than this is worth a warning if they are nearly all numbers. */
  private static final int MANY_LEVELS = 50;

  private static final double MOSTLY = 0.9;

  /** Such as 12 kg, 45% or $1,200.50. */
  private static final Pattern AMOUNT =
      Pattern.compile("[-+]?\\p{Sc}?\\h?\\d[\\d.,'\\h]*+\\D{0,12}");

  private final JobContext context;
  private final Table table;
  private final Map<String, DataType> types = new HashMap<>();
  private final Map<String, Integer> vectorLengths = new HashMap<>();

  /** The columns to scan, and a reader for each of those that follow the carried ones. */
  private record Reading(List<String> columns, List<CellReader> readers) implements Serializable {
    void fill(TableRow row, FeatureRow into) {
      int cell = columns.size() - readers.size();
      for (CellReader reader : readers) {
        reader.read(row, cell++, into);
      }
    }
  }

  private record RowOfTable(TableRow row, Reading reading) implements SourceRow {
    @Override
    public long number() {
      return row.number();
    }

    @Override
    public int features(FeatureRow into) {
      reading.fill(row, into);
      return 0;
    }

    @Override
    public @Nullable Object value(int cell) {
      return row.get(cell) == null ? null : row.stored(cell);
    }

    @Override
    public @Nullable String text(int cell) {
      return row.text(cell);
    }

    @Override
    public JobFailure bad(String problem) {
      return row.bad(problem);
    }
  }

  public TableSource(JobContext context, Table table) {
    this.context = context;
    this.table = table;
    table.columns().forEach(column -> types.put(column, table.type(column)));
  }

  @Override
  public StructType columns() {
    return table.schema();
  }

  @Override
  public Optional<String> whyNotNumeric(String column) {
    return table.whyNotNumeric(column);
  }

  @Override
  public Sample sample(FeatureChoice choice, Collection<String> reserved) {
    List<Feature> features = choice.select(candidates(reserved), table.columns(), reserved);
    if (features.size() > FeatureRow.MAX_FEATURES) {
      throw tooManyFeatures();
    }
    Set<String> declared =
        new HashSet<>(ColumnNames.resolve(allNames(features), choice.categorical));
    List<Integer> textFeatures =
        IntStream.range(0, features.size())
            .filter(
                f ->
                    features.get(f).categorical()
                        && features.get(f).index() == Feature.WHOLE_COLUMN)
            .filter(f -> !declared.contains(features.get(f).name()))
            .boxed()
            .toList();
    textFeatures.forEach(feature -> requireNotMostlyNumbers(features.get(feature).name()));

    Reading reading = reading(features, List.of());
    long seed = choice.seed;
    JavaRDD<BinFinder> parts =
        table
            .scanNumbered(reading.columns)
            .mapPartitions(rows -> List.of(sample(rows, reading, seed)).iterator());
    if (parts.getNumPartitions() == 0) {
      throw FeatureSource.noRows();
    }
    BinFinder finder = parts.treeReduce(BinFinder::merge);
    textFeatures.forEach(
        feature -> warnOfNumbersAsText(features.get(feature), finder.categorical(feature)));
    return new Sample(features, finder, IntStream.range(0, features.size()).toArray());
  }

  @Override
  public JavaRDD<SourceRow> scan(List<Feature> features, List<String> carried) {
    Reading reading = reading(features, carried);
    return table.scanNumbered(reading.columns).map(row -> new RowOfTable(row, reading));
  }

  private static BinFinder sample(Iterator<TableRow> rows, Reading reading, long seed) {
    BinFinder finder = new BinFinder(seed);
    FeatureRow row = new FeatureRow();
    while (rows.hasNext()) {
      row.clear();
      reading.fill(rows.next(), row);
      finder.add(row);
    }
    return finder;
  }

  private List<String> allNames(List<Feature> features) {
    return Stream.concat(table.columns().stream(), Feature.names(features).stream())
        .distinct()
        .toList();
  }

  private List<Feature> candidates(Collection<String> reserved) {
    List<Feature> candidates = new ArrayList<>();
    for (String column : table.columns()) {
      if (!VectorCells.isVector(type(column)) || reserved.contains(column)) {
        candidates.add(
            new Feature(column, column, Feature.WHOLE_COLUMN, type(column) instanceof StringType));
        continue;
      }
      int length = firstLength(column);
      if (length > FeatureRow.MAX_FEATURES) {
        throw tooManyFeatures();
      }
      vectorLengths.put(column, length);
      IntStream.range(0, length)
          .forEach(i -> candidates.add(new Feature(column + "_" + i, column, i, false)));
    }
    return candidates;
  }

  private int firstLength(String column) {
    List<Integer> first =
        table
            .scan(List.of(column))
            .flatMap(row -> Stream.ofNullable(row.get(0)).map(VectorCells::length).iterator())
            .take(1);
    return first.isEmpty() ? 0 : first.get(0);
  }

  private Reading reading(List<Feature> features, List<String> carried) {
    List<String> columns = new ArrayList<>(carried);
    List<CellReader> readers = new ArrayList<>();
    for (int from = 0, to = 0; from < features.size(); from = to) {
      Feature first = features.get(from);
      while (to < features.size() && Objects.equals(features.get(to).column(), first.column())) {
        to++;
      }
      String column = columnOf(first);
      columns.add(column);
      int length = vectorLengths.getOrDefault(column, CellReader.ANY_LENGTH);
      readers.add(new CellReader(column, features.subList(from, to), from, length));
    }
    return new Reading(columns, readers);
  }

  /** The column that holds a feature, which may be an earlier run's. */
  private String columnOf(Feature feature) {
    String planned = feature.column();
    if (planned == null) {
      throw JobFailure.usage("The plan was made from LIBSVM, and the input is a table.");
    }
    if (!types.containsKey(planned) && !table.has(planned)) {
      throw JobFailure.badInput(
          "The plan needs the column %s, which the input lacks.".formatted(Texts.quote(planned)));
    }
    String column = types.containsKey(planned) ? planned : table.column(planned);
    DataType type = type(column);
    boolean plain = type instanceof StringType || CellReader.isNumber(type);
    if (feature.index() == Feature.WHOLE_COLUMN ? !plain : !VectorCells.isVector(type)) {
      throw JobFailure.badInput(
          "The column %s is of type %s, which cannot be read as the feature %s. Convert it, or --drop it."
              .formatted(Texts.quote(column), type.catalogString(), Texts.quote(feature.name())));
    }
    return column;
  }

  private DataType type(String column) {
    return Objects.requireNonNull(types.get(column));
  }

  private void requireNotMostlyNumbers(String column) {
    Optional<String> why = table.whyNotNumeric(column);
    if (why.isPresent()) {
      throw JobFailure.badInput(
          why.get()
              + " If it holds codes, name it with --categorical. If a word means missing, name that with --missing.");
    }
  }

  private void warnOfNumbersAsText(Feature feature, Bins bins) {
    List<String> levels = bins.levels();
    if (levels.size() <= MANY_LEVELS) {
      return;
    }
    if (levels.stream().filter(Spelling::isNumber).count() > MOSTLY * levels.size()) {
      context.warn(
          "%s is text, so it is read as categories, but it holds numbers. Name it with --numeric or --categorical."
              .formatted(Texts.quote(feature.name())));
    } else if (levels.stream().filter(AMOUNT.asMatchPredicate()).count() > MOSTLY * levels.size()) {
      context.warn(
          "%s is read as categories, but it seems to hold amounts with units or separators. Store plain numbers, or name it with --categorical."
              .formatted(Texts.quote(feature.name())));
    }
  }

  private static JobFailure tooManyFeatures() {
    return JobFailure.badInput(
        "The input has more than the limit of %s. Hash them into fewer."
            .formatted(Texts.count(FeatureRow.MAX_FEATURES, "feature")));
  }
}
