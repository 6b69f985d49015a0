package io.quern.jobs.output;

import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A whole earlier run, opened for a job that builds on it. */
public final class PublishedRun {
  private final Storage storage;
  private final Path folder;
  private final Manifest manifest;

  private PublishedRun(Storage storage, Path folder, Manifest manifest) {
    this.storage = storage;
    this.folder = folder;
    this.manifest = manifest;
  }

  /**
   * Opens the run of {@code job} that {@code option} names, first finishing a stopped publication.
   */
  public static PublishedRun open(Storage storage, String option, String typed, String job)
      throws IOException {
    Path folder = storage.resolve(typed);
    Manifest manifest =
        new Publication(storage, folder).settled(() -> Manifest.read(storage, folder)).orElse(null);
    String shown = Storage.show(folder);
    if (manifest == null) {
      throw JobFailure.usage(
          "%s: there is no Quern run in %s. Name the --output of a %s run."
              .formatted(option, shown, job));
    } else if (!manifest.job().equals(job)) {
      throw JobFailure.usage(
          "%s: %s is a run of %s, not of %s.".formatted(option, shown, manifest.job(), job));
    }
    Optional<String> damage = damage(storage, folder, manifest);
    if (damage.isPresent()) {
      throw JobFailure.usage(
          "%s: the run in %s is not whole: %s. Restore it.".formatted(option, shown, damage.get()));
    }
    return new PublishedRun(storage, folder, manifest);
  }

  public Path folder() {
    return folder;
  }

  public Path manifestFile() {
    return new Path(folder, Manifest.FILE);
  }

  public Manifest manifest() {
    return manifest;
  }

  /** The values that an option had, by its name without dashes. */
  public List<String> option(String name) {
    return manifest.options().getOrDefault(name, List.of());
  }

  public long rows(String table) {
    Manifest.TableEntry entry = manifest.tables().get(table);
    if (entry == null) {
      throw JobFailure.usage(
          "The run in %s has no table %s.".formatted(Storage.show(folder), table));
    }
    return entry.rows();
  }

  /** Streams some plain columns of a table to the driver. An array is an {@code Object[]}. */
  public void read(String table, StructType columns, Consumer<Row> rows) throws IOException {
    for (String file : new TreeMap<>(manifest.files()).keySet()) {
      if (file.startsWith(table + "/")) {
        ParquetFiles.read(storage, Draft.below(folder, file), columns, rows);
      }
    }
  }

  /** The first way in which a folder falls short of its manifest, as a phrase. */
  static Optional<String> damage(Storage storage, Path folder, Manifest manifest)
      throws IOException {
    if (!storage.exists(new Path(folder, Publication.SUCCESS))) {
      return Optional.of(Publication.SUCCESS + " is missing");
    }
    Map<String, Long> present = sizes(storage, folder);
    return manifest.files().entrySet().stream()
        .filter(file -> !file.getValue().equals(present.get(file.getKey())))
        .map(
            file ->
                file.getKey()
                    + (present.containsKey(file.getKey()) ? " has changed" : " is missing"))
        .findFirst();
  }

  /** The size of each file below a folder, by relative path. */
  static Map<String, Long> sizes(Storage storage, Path folder) throws IOException {
    Map<String, Long> sizes = new TreeMap<>();
    for (FileStatus entry : storage.list(folder)) {
      String name = entry.getPath().getName();
      if (entry.isFile()) {
        sizes.put(name, entry.getLen());
      } else if (!name.equals(Publication.ATTEMPTS)) {
        sizes(storage, entry.getPath())
            .forEach((below, size) -> sizes.put(name + "/" + below, size));
      }
    }
    return sizes;
  }
}
