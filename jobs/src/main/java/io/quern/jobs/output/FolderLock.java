package io.quern.jobs.output;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.quern.jobs.run.Storage;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.ipc.RemoteException;

/** Lets one process at a time publish in a folder. Object stores have no such lock. */
final class FolderLock {
  static final String FILE = "_lock";

  private static final Set<String> EXCLUSIVE_CREATE =
      Set.of("hdfs", "viewfs", "webhdfs", "swebhdfs");

  // Publishing on HDFS only renames files, so a lock this old was left by a dead process.
  private static final Duration EXPIRY = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofMillis(200);
  private static final int LONGEST_TOKEN = 1 << 20;

  // An OS lock belongs to the whole process, so its threads take turns here first.
  private static final ReentrantLock IN_PROCESS = new ReentrantLock();

  private FolderLock() {}

  /** Waits for the lock. */
  static Closeable take(Storage storage, Path folder) throws IOException {
    Path file = new Path(folder, FILE);
    FileSystem system = storage.fileSystem(file);
    if (system instanceof RawLocalFileSystem local) {
      return onLocalDisk(local.pathToFile(file).toPath());
    }
    return EXCLUSIVE_CREATE.contains(file.toUri().getScheme())
        ? byCreating(system, file)
        : () -> {};
  }

  /** The OS releases this lock when its process dies. Hadoop's local create is not exclusive. */
  @SuppressWarnings("LockNotBeforeTry") // It is held until the result is closed.
  private static Closeable onLocalDisk(java.nio.file.Path file) throws IOException {
    IN_PROCESS.lock();
    FileChannel channel = null;
    try {
      do {
        IOUtils.close(channel);
        FileUtils.createParentDirectories(file.toFile());
        channel = FileChannel.open(file, CREATE, WRITE);
        channel.lock();
      } while (!isStillNamed(channel, file));
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(channel);
      IN_PROCESS.unlock();
      throw e;
    }
    FileChannel held = channel;
    return () -> {
      try (held) {
        Files.delete(file);
      } finally {
        IN_PROCESS.unlock();
      }
    };
  }

  /**
   * The last holder deletes the file, perhaps after this process opened it. Reading by name would
   * release the lock, so the file is recognised by a random length.
   */
  private static boolean isStillNamed(FileChannel channel, java.nio.file.Path file)
      throws IOException {
    channel
        .truncate(0)
        .write(ByteBuffer.allocate(1), ThreadLocalRandom.current().nextInt(LONGEST_TOKEN));
    return file.toFile().length() == channel.size();
  }

  static Closeable byCreating(FileSystem system, Path file) throws IOException {
    while (true) {
      try {
        system.create(file, false).close();
        return () -> system.delete(file, false);
      } catch (FileAlreadyExistsException held) {
        waitOrBreak(system, file);
      } catch (RemoteException e) {
        if (!e.getClassName().endsWith("AlreadyBeingCreatedException")) {
          throw e;
        }
        waitOrBreak(system, file);
      }
    }
  }

  private static void waitOrBreak(FileSystem system, Path file) throws IOException {
    try {
      long taken = system.getFileStatus(file).getModificationTime();
      if (System.currentTimeMillis() - taken > EXPIRY.toMillis()) {
        // Those who saw this same dead lock take turns, so that none removes the one that follows
        // it.
        try (Closeable unused = byCreating(system, file.suffix("." + taken))) {
          if (system.getFileStatus(file).getModificationTime() == taken) {
            system.delete(file, false);
          }
        }
      }
      LockSupport.parkNanos(POLL.toNanos());
    } catch (FileNotFoundException released) {
      // The next try can take it.
    }
  }
}
