package io.quern.jobs.features.screen;

import io.quern.jobs.output.EarlierRun;
import io.quern.jobs.run.JobFailure;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the manifest of a {@code split} run says of its rows.
 *
 * @param groupsAreOneKey whether the group columns are those of {@code --record}
 * @param periods the folds of a split by time, the earliest first; else none
 * @param future the fold that holds all rows from some time on, where the others are not by time
 */
public record StoredSplit(
    String foldColumn,
    @Nullable String id,
    List<String> groups,
    boolean groupsAreOneKey,
    List<String> periods,
    Optional<String> future) {
  public static final String JOB = "split";
  public static final String ROWS = "rows";

  public static StoredSplit of(EarlierRun run) throws IOException {
    if (!run.tables().contains(ROWS)) {
      throw JobFailure.usage("--split: that run has no table rows. Split again without --no-rows.");
    }
    Map<String, Object> summary = run.summary();
    boolean byRecord = run.option("group").isEmpty() && !run.option("record").isEmpty();
    return new StoredSplit(
        run.option("fold-name").stream().findFirst().orElse("fold"),
        run.option("id").stream().findFirst().orElse(null),
        texts(summary.get("group_columns")),
        byRecord,
        texts(summary.get("periods")),
        Optional.ofNullable(summary.get("test_from")).map(from -> "test"));
  }

  private static List<String> texts(@Nullable Object list) {
    return list instanceof List<?> items ? items.stream().map(String::valueOf).toList() : List.of();
  }
}
