package io.quern.jobs.split.labels;

import io.quern.jobs.input.Tables;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import io.quern.jobs.split.spec.ExampleSpec;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.broadcast.Broadcast;

/**
 * Reads the table that rolls codes up. A code may stand in several rows, and gets all their labels.
 */
public final class LabelMap {
  /** Above the concepts of SNOMED CT. */
  private static final int MAX_ROWS = 1_000_000;

  private LabelMap() {}

  public static Broadcast<Map<String, String[]>> read(
      JobContext context, ExampleSpec.MapFile source, InputFile file) throws IOException {
    Table table =
        Tables.read(
            context,
            List.of(file),
            ReadOptions.DEFAULT.naming(List.of(source.from(), source.to())));
    List<String> columns =
        List.of(column(table, source.from(), file), column(table, source.to(), file));
    if (table.count() > MAX_ROWS) {
      throw JobFailure.badInput(
          "--label-map: %s has more than %s.".formatted(file, Texts.count(MAX_ROWS, "row")));
    }
    Map<String, String[]> labelsOfCode = new HashMap<>();
    for (String[] pair :
        table.scan(columns).map(row -> new String[] {row.text(0), row.text(1)}).collect()) {
      if (StringUtils.isNoneBlank(pair)) {
        labelsOfCode.merge(pair[0].strip(), new String[] {pair[1].strip()}, ArrayUtils::addAll);
      }
    }
    return context.spark().broadcast(labelsOfCode);
  }

  private static String column(Table table, String name, InputFile file) {
    if (!table.has(name)) {
      throw JobFailure.usage(
          "--label-map: %s has no column %s. It has %s."
              .formatted(file, Texts.quote(name), Texts.quoteAll(table.columns())));
    }
    return table.column(name);
  }
}
