package io.quern.jobs.command;

import io.quern.jobs.input.Format;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.InputFiles;
import io.quern.jobs.output.Identity;
import io.quern.jobs.output.PublishedRun;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOSupplier;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a run reads: listed for its identity, and again to see that it stayed the same.
 */
public final class Sources {
  private record Listing(
      IOSupplier<List<InputFile>> lister, List<Identity.Input> found, boolean identifies) {}

  private final JobContext context;
  private final Storage storage;
  private final Path output;
  private final List<Listing> listings = new ArrayList<>();
  private boolean continuesOutput;
  private boolean readsCatalog;

  Sources(JobContext context, Path output) {
    this.context = context;
    this.storage = context.storage();
    this.output = output;
  }

  /** The files of paths, folders and globs, in input order. */
  public List<InputFile> files(List<String> inputs, List<String> includes) throws IOException {
    return files(inputs, includes, null);
  }

  List<InputFile> files(List<String> inputs, List<String> includes, @Nullable Format preferred)
      throws IOException {
    for (String input : inputs) {
      requireApart("--input", storage.resolve(input));
    }
    List<InputFile> files =
        record(() -> InputFiles.list(context, inputs, includes, preferred), true);
    for (Path folder : files.stream().map(file -> file.path().getParent()).distinct().toList()) {
      if (Storage.contains(output, folder)) {
        throw overlap("--input", folder);
      }
    }
    return files;
  }

  /** The one side file that an option names. */
  public InputFile file(String option, String path) throws IOException {
    requireApart(option, storage.resolve(path));
    return record(() -> List.of(InputFiles.single(storage, option, path)), true).get(0);
  }

  /** The earlier run of {@code job} that an option names. */
  public PublishedRun earlierRun(String option, String path, String job) throws IOException {
    requireApart(option, storage.resolve(path));
    return open(option, path, job, true);
  }

  /**
   * As {@link #earlierRun}, but the run may be in the output folder. The new run then replaces it
   * without {@code --overwrite}, and running again on the same input is up to date.
   */
  public PublishedRun runToContinue(String option, String path, String job) throws IOException {
    Path folder = storage.resolve(path);
    continuesOutput = Storage.contains(folder, output) && Storage.contains(output, folder);
    return continuesOutput ? open(option, path, job, false) : earlierRun(option, path, job);
  }

  void catalogTable() {
    readsCatalog = true;
  }

  boolean readsCatalog() {
    return readsCatalog;
  }

  boolean continuesOutput() {
    return continuesOutput;
  }

  List<Identity.Input> identity() {
    return listings.stream()
        .filter(Listing::identifies)
        .flatMap(listing -> listing.found().stream())
        .toList();
  }

  void requireUnchanged() throws IOException {
    for (Listing listing : listings) {
      Optional<String> change;
      try {
        change = Identity.difference(listing.found(), describe(listing.lister().get()));
      } catch (JobFailure gone) {
        change = Optional.of(String.valueOf(gone.getMessage()).replaceFirst("\\.$", ""));
      }
      if (change.isPresent()) {
        throw JobFailure.disturbed(
            "The input changed during the run: %s. Nothing was published; run the job again."
                .formatted(change.get()));
      }
    }
  }

  /**
   * A run's manifest stands for its files: it is new with each run, and they were checked against
   * it.
   */
  private PublishedRun open(String option, String path, String job, boolean identifies)
      throws IOException {
    PublishedRun run = PublishedRun.open(storage, option, path, job);
    record(
        () -> List.of(InputFiles.single(storage, option, run.manifestFile().toString())),
        identifies);
    return run;
  }

  private List<InputFile> record(IOSupplier<List<InputFile>> lister, boolean identifies)
      throws IOException {
    List<InputFile> files = lister.get();
    listings.add(new Listing(lister, describe(files), identifies));
    return files;
  }

  private static List<Identity.Input> describe(List<InputFile> files) {
    return files.stream()
        .map(file -> new Identity.Input(file.toString(), file.name(), file.size(), file.modified()))
        .toList();
  }

  private void requireApart(String option, Path path) throws IOException {
    if (Storage.contains(path, output) || Storage.contains(output, path)) {
      throw overlap(option, path);
    }
  }

  private JobFailure overlap(String option, Path path) {
    return JobFailure.usage(
        "--output %s overlaps %s %s. Choose a folder apart from what is read."
            .formatted(Storage.show(output), option, Storage.show(path)));
  }
}
