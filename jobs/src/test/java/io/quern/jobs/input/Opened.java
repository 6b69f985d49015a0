package io.quern.jobs.input;

import static io.quern.jobs.testing.Quern.spark;

import io.quern.jobs.entry.CommonOptions;
import io.quern.jobs.input.files.InputFiles;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.option.Options;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.split.SplitDefinition;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import scala.Tuple2;

/** A table as a job gets it under some options, and the warnings given so far. */
record Opened(JobContext context, Table table) {
  /** The input is a path or a Dataset. */
  static Opened of(Object input, Map<String, ?> values, String... named) {
    Options options = CommonOptions.set(new SplitDefinition(), Options.NONE, values);
    ReadOptions reading = InputOptions.reading(options);
    return JobContext.call(
        spark(),
        context -> {
          Input found =
              input instanceof Dataset<?> rows
                  ? new Input(context, List.of(), null, rows.toDF(), reading)
                  : new Input(
                      context,
                      InputFiles.list(
                          context, List.of(input.toString()), options.get(InputOptions.INCLUDE)),
                      null,
                      null,
                      reading);
          return new Opened(context, found.table(List.of(named)));
        });
  }

  Opened forCopy() {
    return new Opened(context, context.call(() -> table.forCopy(table.columns())));
  }

  List<String> warnings() {
    return context.warnings();
  }

  /** The values of these columns, or of all, in the order of the rows' numbers. */
  List<String> rows(String... names) {
    List<String> columns = names.length == 0 ? table.columns() : List.of(names);
    int width = columns.size();
    Map<Long, String> byNumber =
        context.call(
            () ->
                table
                    .scanNumbered(columns)
                    .mapToPair(row -> new Tuple2<>(row.number(), spell(row, width)))
                    .collectAsMap());
    return LongStream.range(0, table.count()).mapToObj(byNumber::get).toList();
  }

  private static String spell(TableRow row, int width) {
    return IntStream.range(0, width)
        .mapToObj(column -> String.valueOf(row.get(column)))
        .collect(Collectors.joining("|"));
  }
}
