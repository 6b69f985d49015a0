package io.quern.jobs.output;

import io.quern.jobs.run.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Moves a finished attempt into an output folder.
 *
 * <p>The empty file {@code COMMITTED} in the attempt is the point of no return. Every step after it
 * can be repeated, so whoever next holds the lock finishes what a killed process began. {@code
 * CLEARED} says that the old run is out of the way, and so that what stands in the folder is new.
 */
final class Publication {
  static final String ATTEMPTS = "_attempts";
  static final String SUCCESS = "_SUCCESS";
  static final String NEW = "new";
  private static final String OLD = "old";
  private static final String COMMITTED = "COMMITTED";
  private static final String CLEARED = "CLEARED";

  private final Storage storage;
  private final Path folder;
  private final Path attempts;

  Publication(Storage storage, Path folder) {
    this.storage = storage;
    this.folder = folder;
    this.attempts = new Path(folder, ATTEMPTS);
  }

  /** Looks at the folder while no publication is half done. In a quiet folder it writes nothing. */
  <T> T settled(IOSupplier<T> look) throws IOException {
    boolean quiet = !storage.exists(attempts) && !storage.exists(new Path(folder, FolderLock.FILE));
    return quiet ? look.get() : locked(look);
  }

  /** Acts under the folder's lock, after finishing any publication that was stopped. */
  <T> T locked(IOSupplier<T> action) throws IOException {
    try (Closeable unused = FolderLock.take(storage, folder)) {
      for (FileStatus attempt : storage.list(attempts)) {
        if (isCommitted(attempt.getPath())) {
          finish(attempt.getPath());
        }
      }
      deleteIfEmpty(attempts);
      return action.get();
    }
  }

  /** Publishes an attempt. The caller holds the lock. */
  void commit(Path attempt) throws IOException {
    touch(new Path(attempt, COMMITTED));
    finish(attempt);
  }

  boolean isCommitted(Path attempt) throws IOException {
    return storage.exists(new Path(attempt, COMMITTED))
        || storage.exists(new Path(attempt, CLEARED));
  }

  /** The entries of the folder that belong to a run. */
  static Set<String> entries(Manifest manifest) {
    Set<String> names = new TreeSet<>();
    manifest.files().keySet().forEach(file -> names.add(StringUtils.substringBefore(file, "/")));
    return names;
  }

  void deleteIfEmpty(Path path) throws IOException {
    if (storage.list(path).isEmpty()) {
      try {
        storage.fileSystem(path).delete(path, false);
      } catch (IOException e) {
        // Another run has just put its attempt there.
      }
    }
  }

  private void finish(Path attempt) throws IOException {
    if (!storage.exists(new Path(attempt, CLEARED))) {
      storage.delete(new Path(folder, SUCCESS));
      moveAside(new Path(attempt, OLD));
      touch(new Path(attempt, CLEARED));
    }
    for (FileStatus entry : storage.list(new Path(attempt, NEW))) {
      storage.move(entry.getPath(), Storage.child(folder, entry.getPath().getName()));
    }
    touch(new Path(folder, SUCCESS));

    // CLEARED goes last: without it, COMMITTED would have the new run taken for an old one.
    for (FileStatus other : storage.list(attempts)) {
      if (!other.getPath().getName().equals(attempt.getName())) {
        deleteRival(other.getPath());
      }
    }
    for (FileStatus entry : storage.list(attempt)) {
      if (!entry.getPath().getName().equals(CLEARED)) {
        storage.delete(entry.getPath());
      }
    }
    storage.delete(attempt);
    deleteIfEmpty(attempts);
  }

  /** Moves only what the old manifest lists, so a file that a user put beside it stays. */
  private void moveAside(Path aside) throws IOException {
    Manifest old = Manifest.read(storage, folder).orElse(null);
    if (old == null) {
      return;
    }
    Set<String> listed = entries(old);
    for (FileStatus entry : storage.list(folder)) {
      if (listed.contains(entry.getPath().getName())) {
        storage.move(entry.getPath(), Storage.child(aside, entry.getPath().getName()));
      }
    }
    storage.move(new Path(folder, Manifest.FILE), new Path(aside, Manifest.FILE));
  }

  private void deleteRival(Path attempt) throws IOException {
    storage.delete(new Path(attempt, OutputFolder.STARTED));
    // A live rival may be adding files. It has lost its mark, so it will fail and clear up itself.
    storage.fileSystem(attempt).delete(attempt, true);
  }

  private void touch(Path file) throws IOException {
    storage.create(file).close();
  }
}
