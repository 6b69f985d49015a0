package io.quern.jobs.output;

import io.quern.jobs.input.Tables;
import io.quern.jobs.input.files.Globs;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.input.files.InputFiles;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.output.OutputFolder.Policy;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A whole earlier run, opened for a job that builds on it. */
public final class PublishedRun implements EarlierRun {
  public static final String REPORT = "report.html";

  private final Storage storage;
  private final Path folder;
  private final Manifest manifest;

  private PublishedRun(Storage storage, Path folder, Manifest manifest) {
    this.storage = storage;
    this.folder = folder;
    this.manifest = manifest;
  }

  /**
   * Opens the run that {@code option} names, first finishing a stopped publication.
   *
   * @param jobs the jobs that it may be of, or none for any
   */
  public static PublishedRun open(Storage storage, String option, Path folder, List<String> jobs)
      throws IOException {
    String job = jobs.isEmpty() ? "finished" : String.join(" or ", jobs);
    Manifest manifest =
        new Publication(storage, folder).settled(() -> Manifest.read(storage, folder)).orElse(null);
    String shown = Storage.show(folder);
    if (manifest == null) {
      throw JobFailure.usage(
          "%s: there is no Quern run in %s. Name the --output of a %s run."
              .formatted(option, shown, job));
    } else if (!jobs.isEmpty() && !jobs.contains(manifest.job())) {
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

  @Override
  public String job() {
    return manifest.job();
  }

  @Override
  public Map<String, List<String>> options() {
    return manifest.options();
  }

  @Override
  public Map<String, Object> summary() {
    return manifest.summary();
  }

  @Override
  public List<String> tables() {
    return List.copyOf(manifest.tables().keySet());
  }

  @Override
  public List<String> columns(String table) {
    return List.copyOf(entry(table).columns().keySet());
  }

  @Override
  public long rows(String table) {
    return entry(table).rows();
  }

  @Override
  public void read(String table, StructType columns, Consumer<Row> rows) throws IOException {
    for (Path part : parts(table)) {
      ParquetFiles.read(storage, part, columns, rows);
    }
  }

  @Override
  public Table table(JobContext context, String table) throws IOException {
    return Tables.read(context, files(table), ReadOptions.DEFAULT);
  }

  /** A table's files, in the order of their rows. */
  public List<InputFile> files(String table) throws IOException {
    List<InputFile> files = new ArrayList<>();
    for (Path part : parts(table)) {
      files.add(InputFiles.single(storage, "The table " + table, Storage.show(part)));
    }
    return files;
  }

  /** A table's files, as Spark's readers take them. */
  public String[] sparkPaths(String table) {
    return parts(table).stream().map(part -> Globs.escape(part.toString())).toArray(String[]::new);
  }

  @Override
  public List<String> files() {
    return manifest.files().keySet().stream()
        .filter(
            file ->
                !file.equals(REPORT) && !tables().contains(StringUtils.substringBefore(file, "/")))
        .toList();
  }

  @Override
  public InputStream open(String file) throws IOException {
    if (!manifest.files().containsKey(file)) {
      throw lacks("file", file);
    }
    return storage.open(Storage.child(folder, file));
  }

  /** Publishes the same run in another folder. */
  public void copyTo(JobContext context, Path other, boolean overwrite) throws IOException {
    if (Storage.contains(folder, other) != Storage.contains(other, folder)) {
      throw JobFailure.usage(
          "%s overlaps the run in %s. Choose a folder apart from it."
              .formatted(Storage.show(other), Storage.show(folder)));
    }
    Policy policy =
        new Policy(
            overwrite, overwrite ? "it is to be replaced" : "a copy cannot be compared with it");
    if (Storage.contains(folder, other)) {
      return;
    }
    try (OutputFolder target = new OutputFolder(context, other, manifest.identity(), policy)) {
      target.upToDate();
      Draft draft = target.start();
      for (String file : manifest.files().keySet()) {
        draft.write(
            new OutputFile(
                file,
                out -> {
                  try (InputStream in = open(file)) {
                    in.transferTo(out);
                  }
                }));
      }
      manifest.write(storage, draft.folder());
      target.publish(draft, manifest, () -> {});
    }
  }

  private Manifest.TableEntry entry(String table) {
    Manifest.TableEntry entry = manifest.tables().get(table);
    if (entry == null) {
      throw lacks("table", table);
    }
    return entry;
  }

  /** In the order of their rows. */
  private List<Path> parts(String table) {
    entry(table);
    return manifest.files().keySet().stream()
        .filter(file -> file.startsWith(table + "/"))
        .sorted()
        .map(file -> Storage.child(folder, file))
        .toList();
  }

  private JobFailure lacks(String kind, String name) {
    return JobFailure.usage(
        "The run in %s has no %s %s.".formatted(Storage.show(folder), kind, Texts.quote(name)));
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
