package io.quern.jobs.output;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.output.ProxyOutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * Local disk under {@code faulty:}, which tells a test of each change before making it. In a
 * process of its own, it does what the property {@code kill.by} says at the change that {@code
 * kill.at} names: sends itself that signal, or has another thread run out of MEMORY.
 */
public final class FaultyDisk extends RawLocalFileSystem {
  static volatile IOConsumer<String> before = FaultyDisk::killIfAsked;

  static String uri(java.nio.file.Path path) {
    return "faulty:" + path;
  }

  @Override
  public URI getUri() {
    return URI.create("faulty:///");
  }

  @Override
  public FSDataOutputStream create(
      Path file, boolean overwrite, int buffer, short copies, long block, Progressable progress)
      throws IOException {
    before.accept("create " + file.getName());
    OutputStream real = super.create(file, overwrite, buffer, copies, block, progress);
    return new FSDataOutputStream(
        new ProxyOutputStream(real) {
          @Override
          protected void beforeWrite(int bytes) throws IOException {
            before.accept("write " + file.getName());
          }
        },
        null);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    before.accept("move " + from.getParent().getName() + "/" + from.getName());
    return super.rename(from, to);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    before.accept("delete " + path.getName());
    return super.delete(path, recursive);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}

  private static void killIfAsked(String change) throws IOException {
    if (change.equals(System.getProperty("kill.at"))) {
      String how = System.getProperty("kill.by");
      if (how.equals("MEMORY")) {
        new Thread(
                () -> {
                  throw new OutOfMemoryError();
                })
            .start();
      } else {
        new ProcessBuilder("kill", "-" + how, "" + ProcessHandle.current().pid()).start();
      }
      new java.util.concurrent.CompletableFuture<>().join();
    }
  }
}
