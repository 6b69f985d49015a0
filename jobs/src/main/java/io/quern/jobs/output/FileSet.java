package io.quern.jobs.output;

import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.fs.Path;

/**
 * A main file and its companions, for a job that has no output folder. They are written under
 * hidden names; the main file goes first and comes last, so it never stands beside another run's
 * companions.
 */
public final class FileSet implements Closeable {
  private final Storage storage;
  private final Path main;
  private final List<String> suffixes;

  private FileSet(Storage storage, Path main, List<String> suffixes) {
    this.storage = storage;
    this.main = main;
    this.suffixes = suffixes;
  }

  /**
   * Refuses names that are folders or inputs.
   *
   * @param suffixes what each file adds to the main file's name, starting with its own ""
   * @param inputs files that must not be replaced
   */
  public static FileSet of(Storage storage, Path main, List<String> suffixes, List<Path> inputs)
      throws IOException {
    for (String suffix : suffixes) {
      Path file = main.suffix(suffix);
      if (!storage.exists(file)) {
        continue;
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
    return new FileSet(storage, main, suffixes);
  }

  public OutputStream create(String suffix) throws IOException {
    return storage.create(partial(suffix));
  }

  public void publish() throws IOException {
    storage.delete(main);
    for (int i = suffixes.size() - 1; i >= 0; i--) {
      storage.move(partial(suffixes.get(i)), main.suffix(suffixes.get(i)));
    }
  }

  @Override
  public void close() throws IOException {
    for (String suffix : suffixes) {
      storage.delete(partial(suffix));
    }
  }

  private Path partial(String suffix) {
    return Storage.child(main.getParent(), "." + main.getName() + suffix + ".partial");
  }
}
