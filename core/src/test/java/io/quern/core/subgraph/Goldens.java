package io.quern.core.subgraph;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quern.testing.Shared;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The graphs and reference results that are kept beside the checkout. */
final class Goldens {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Goldens() {}

  static List<JsonNode> rows(String file) {
    return Shared.lines(file).stream().map(Goldens::parse).toList();
  }

  static Map<String, List<Op>> graphs(String folder) {
    Map<String, List<Op>> graphs = new LinkedHashMap<>();
    for (JsonNode row : rows(folder + "/graphs.jsonl.gz")) {
      graphs.computeIfAbsent(row.get("graph").asText(), name -> new ArrayList<>()).add(op(row));
    }
    return graphs;
  }

  static List<Match> matches(JsonNode row) {
    return row.get("matches")
        .valueStream()
        .map(
            match ->
                Match.of(
                    match.get("length").asInt(),
                    match.get("starts").valueStream().mapToInt(JsonNode::asInt).toArray()))
        .toList();
  }

  static Op op(JsonNode row) {
    return new Op(
        row.get("kind").asText(),
        row.get("value").floatValue(),
        names(row.path("inputs")),
        names(row.path("outputs")),
        names(row.path("exported")),
        row.path("sequence").valueStream().map(JsonNode::asInt).toList());
  }

  private static List<String> names(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  static JsonNode parse(String line) {
    try {
      return JSON.readTree(line);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
