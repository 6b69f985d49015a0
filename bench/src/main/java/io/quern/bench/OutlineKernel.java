package io.quern.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quern.core.subgraph.Outliner;
import io.quern.core.subgraph.Schedule;
import io.quern.core.subgraph.SearchLimitException;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;

/**
 * Searches one graph of JSON Lines once, in a cold JVM as a task would. Takes the method and the
 * file. Prints the CPU seconds of the search thread and of the whole JVM meanwhile, then what is
 * left.
 */
public final class OutlineKernel {
  private OutlineKernel() {}

  public static void main(String[] arguments) throws IOException {
    Outliner outliner =
        switch (arguments[0]) {
          case "best" -> Outliner.best();
          case "layers" -> Outliner.layers();
          default -> Outliner.popart();
        };
    Schedule schedule = read(new File(arguments[1]));
    double thread = threadSeconds();
    double process = processSeconds();
    String left;
    try {
      left = Double.toString(outliner.search(schedule).left());
    } catch (SearchLimitException e) {
      left = "refused";
    }
    System.out.println(
        (threadSeconds() - thread) + " " + (processSeconds() - process) + " " + left);
  }

  private static Schedule read(File file) throws IOException {
    Schedule.Builder builder = Schedule.builder();
    try (MappingIterator<JsonNode> ops =
        new ObjectMapper().readerFor(JsonNode.class).readValues(file)) {
      while (ops.hasNextValue()) {
        JsonNode op = ops.nextValue();
        builder.add(
            op.path("kind").asText(),
            op.path("value").floatValue(),
            names(op, "inputs"),
            names(op, "outputs"));
        names(op, "exported").forEach(builder::export);
      }
    }
    return builder.build();
  }

  private static List<String> names(JsonNode op, String key) {
    return op.path(key).valueStream().map(JsonNode::asText).toList();
  }

  private static double threadSeconds() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
  }

  private static double processSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().map(Duration::toMillis).orElseThrow()
        / 1e3;
  }
}
