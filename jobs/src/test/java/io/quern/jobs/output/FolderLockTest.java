package io.quern.jobs.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderLockTest {
  @TempDir java.nio.file.Path folder;

  /**
   * Both see the dead run's lock, and the second acts on that only once the first holds a new one.
   */
  @Test
  void ofTwoRunsThatFindALockExpiredOneTakesIt() throws Exception {
    Path lock = new Path(folder.resolve(FolderLock.FILE).toUri());
    assertThat(Files.createFile(folder.resolve(FolderLock.FILE)).toFile().setLastModified(1000))
        .isTrue();
    CountDownLatch lateHasLooked = new CountDownLatch(1);
    CountDownLatch firstHolds = new CountDownLatch(1);
    CountDownLatch lateLooksAgain = new CountDownLatch(3);
    ExclusiveDisk lateDisk =
        new ExclusiveDisk(
            () -> {
              lateHasLooked.countDown();
              firstHolds.await();
              lateLooksAgain.countDown();
              return null;
            });
    ExecutorService pool = Executors.newSingleThreadExecutor();
    Future<Closeable> late = pool.submit(() -> FolderLock.byCreating(lateDisk, lock));

    lateHasLooked.await();
    try (Closeable first = FolderLock.byCreating(new ExclusiveDisk(() -> null), lock)) {
      firstHolds.countDown();
      while (!late.isDone() && !lateLooksAgain.await(10, TimeUnit.MILLISECONDS)) {}
      assertThat(late).isNotDone();
    }
    late.get().close();
    pool.shutdown();
    assertThat(folder).isEmptyDirectory();
  }

  /** Creates as HDFS does, and calls back after each look at a lock. */
  private static final class ExclusiveDisk extends RawLocalFileSystem {
    private final Callable<?> afterLook;

    ExclusiveDisk(Callable<?> afterLook) throws IOException {
      this.afterLook = afterLook;
      initialize(URI.create("file:///"), new Configuration());
    }

    @Override
    public FSDataOutputStream create(Path file, boolean overwrite) throws IOException {
      if (!pathToFile(file).createNewFile()) {
        throw new FileAlreadyExistsException();
      }
      return new FSDataOutputStream(OutputStream.nullOutputStream(), null);
    }

    @Override
    public FileStatus getFileStatus(Path file) throws IOException {
      FileStatus status = super.getFileStatus(file);
      try {
        afterLook.call();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
      return status;
    }
  }
}
