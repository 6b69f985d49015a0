package io.quern.jobs.outline.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.outline.search.InvalidGraph;
import io.quern.jobs.outline.search.OpRow;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;

/** Reads the cells of an op table. A cell that cannot be read is an {@link InvalidGraph}. */
final class OpColumns implements Serializable {
  private static final long serialVersionUID = 1;

  /** Leaves 21 bits of a sort key for the graph. */
  static final int POSITION_BITS = 42;

  private static final List<String> REQUIRED =
      List.of("graph", "kind", "value", "inputs", "outputs");
  private static final List<String> OPTIONAL = List.of("exported", "sequence", "position");
  private static final ObjectReader JSON_LIST =
      new ObjectMapper().readerFor(List.class).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final List<String> present;

  /** Only a text file and a local frame have an order that can stand in for {@code position}. */
  OpColumns(Table table, boolean ordered) {
    present = Stream.concat(REQUIRED.stream(), OPTIONAL.stream()).filter(table::has).toList();
    List<String> lacking = REQUIRED.stream().filter(name -> !present.contains(name)).toList();
    if (!lacking.isEmpty()) {
      throw JobFailure.badInput(
          "The input is neither ONNX files nor an op table: it lacks the columns %s, and has %s."
              .formatted(Texts.quoteAll(lacking), Texts.quoteAll(table.columns())));
    }
    if (!ordered && !table.hasFixedOrder() && !hasPositions()) {
      throw JobFailure.badInput(
          "The op table needs a column 'position' that numbers each graph's ops from 0, as its rows have no order.");
    }
  }

  boolean hasPositions() {
    return present.contains("position");
  }

  /** Rows for {@link #graph} alone. */
  JavaRDD<TableRow> scanGraphs(Table table) {
    return table.scan(List.of(table.column("graph")));
  }

  JavaRDD<TableRow> scan(Table table) {
    List<String> columns = present.stream().map(table::column).toList();
    return hasPositions() ? table.scan(columns) : table.scanNumbered(columns);
  }

  static String graph(TableRow row) {
    String graph = row.text(0);
    if (graph == null) {
      throw row.bad("the op has no 'graph'. Name the graph that it belongs to.");
    }
    return graph;
  }

  long position(TableRow row) {
    return hasPositions()
        ? whole("position", text(row, "position"), 1L << POSITION_BITS)
        : row.number();
  }

  OpRow op(TableRow row) {
    List<String> sequence = list(row, "sequence");
    if (!sequence.isEmpty() && sequence.size() != 2) {
      throw new InvalidGraph("'sequence' must be two positions, [from, to].");
    }
    return new OpRow(
        text(row, "kind"),
        value(row),
        list(row, "inputs"),
        list(row, "outputs"),
        list(row, "exported"),
        sequence.stream().map(end -> (int) whole("sequence", end, Integer.MAX_VALUE)).toList(),
        "");
  }

  private float value(TableRow row) {
    return row.get(present.indexOf("value")) instanceof Number number
        ? number.floatValue()
        : number("value", text(row, "value")).floatValue();
  }

  private String text(TableRow row, String column) {
    String text = row.text(present.indexOf(column));
    if (text == null) {
      throw new InvalidGraph("the op has no '" + column + "'. Every op needs one.");
    }
    return text;
  }

  /** A missing list is empty, and a missing item is an empty slot. */
  private List<String> list(TableRow row, String column) {
    int index = present.indexOf(column);
    Object cell = index < 0 ? null : row.get(index);
    List<String> names = new ArrayList<>();
    if (cell == null || cell.equals("")) {
      return names;
    }
    for (Object item : cell instanceof List<?> items ? items : parseList(column, cell.toString())) {
      if (item != null && !(item instanceof String || item instanceof Number)) {
        throw notAList(column, cell.toString());
      }
      names.add(item == null ? "" : item.toString());
    }
    return names;
  }

  private static List<?> parseList(String column, String text) {
    try {
      List<?> items = JSON_LIST.readValue(text);
      return items == null ? List.of() : items;
    } catch (JsonProcessingException e) {
      throw notAList(column, text);
    }
  }

  private static InvalidGraph notAList(String column, String text) {
    return new InvalidGraph(
        "'%s' is %s. It must be a list, such as [\"a\", \"b\"]."
            .formatted(column, Texts.quote(text)));
  }

  private static long whole(String column, String text, long bound) {
    double number = number(column, text).doubleValue();
    if (number < 0 || number >= bound || number != Math.rint(number)) {
      throw new InvalidGraph(
          "'%s' holds %s. Positions are whole numbers from 0."
              .formatted(column, Texts.quote(text)));
    }
    return (long) number;
  }

  private static BigDecimal number(String column, String text) {
    try {
      return new BigDecimal(text.strip());
    } catch (NumberFormatException e) {
      throw new InvalidGraph(
          "'%s' holds %s. It must be a number.".formatted(column, Texts.quote(text)));
    }
  }
}
