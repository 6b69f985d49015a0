package io.quern.jobs.entry;

import io.quern.jobs.output.Manifest;
import java.util.List;
import java.util.Map;

/** How a run ended. The {@code --result} file is this record as JSON. */
public record Ending(
    int formatVersion,
    int status,
    String message,
    Map<String, Object> summary,
    List<String> warnings) {

  public static Ending of(
      int status, String message, Map<String, Object> summary, List<String> warnings) {
    return new Ending(Manifest.FORMAT_VERSION, status, message, summary, warnings);
  }

  public static Ending failed(int status, String message) {
    return of(status, message, Map.of(), List.of());
  }
}
