package io.quern.jobs.output;

import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;

/**
 * Writes a main file and its companions, for a job that has no output folder. They are written
 * under hidden names; the main file goes first and comes last, so it never stands beside another
 * run's companions.
 */
public final class FileSet {
  private FileSet() {}

  /**
   * Refuses names that are folders or inputs.
   *
   * @param files the main file, and then those whose names extend its name
   * @param inputs files that must not be replaced
   */
  public static void write(Storage storage, Path main, List<OutputFile> files, List<Path> inputs)
      throws IOException {
    int stem = files.get(0).name().length();
    List<Path> targets =
        files.stream().map(file -> main.suffix(file.name().substring(stem))).toList();
    for (Path target : targets) {
      requireReplaceable(storage, target, inputs);
    }
    try {
      for (int i = 0; i < files.size(); i++) {
        files.get(i).writeTo(storage.create(partial(targets.get(i))));
      }
      storage.delete(main);
      for (int i = targets.size() - 1; i >= 0; i--) {
        storage.move(partial(targets.get(i)), targets.get(i));
      }
    } finally {
      for (Path target : targets) {
        storage.delete(partial(target));
      }
    }
  }

  /** Refuses a name that is a folder or an input. */
  public static void requireReplaceable(Storage storage, Path file, List<Path> inputs)
      throws IOException {
    if (!storage.exists(file)) {
      return;
    } else if (storage.fileSystem(file).getFileStatus(file).isDirectory()) {
      throw JobFailure.usage(Storage.show(file) + " is a folder. Name a file to write.");
    }
    for (Path input : inputs) {
      if (Storage.contains(file, input)) {
        throw JobFailure.usage(
            Storage.show(file) + " is also read as input. Write somewhere apart from the input.");
      }
    }
  }

  /** Where a file is written first, so that nobody sees half of it. */
  public static Path partial(Path file) {
    return Storage.child(file.getParent(), "." + file.getName() + ".partial");
  }
}
