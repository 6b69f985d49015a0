package io.quern.jobs.run;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/** Hadoop's file systems, usable on the driver and inside tasks. */
public final class Storage implements Serializable {
  private static final long serialVersionUID = 1;
  private static final Pattern URI_START = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:/");

  // A plain map, because Configuration's own serial form gzips each of its thousand entries.
  private final Map<String, String> settings = new HashMap<>();
  private @Nullable String workingFolder;
  private transient @Nullable Configuration configuration;
  private transient @Nullable FileSystem localDisk;

  public Storage(Configuration configuration) {
    this.configuration = configuration;
    configuration.forEach(entry -> settings.put(entry.getKey(), entry.getValue()));
  }

  public synchronized Configuration configuration() {
    if (configuration == null) {
      configuration = new Configuration(false);
      settings.forEach(configuration::set);
    }
    return configuration;
  }

  /** Makes relative paths on local disk start there, for a caller in another process. */
  public void workIn(String folder) {
    workingFolder = folder;
  }

  /** The full path of what a user typed: a Hadoop URI, or a path on the default file system. */
  public Path resolve(String typed) throws IOException {
    if (!Secrets.hide(typed).equals(typed) && URI_START.matcher(typed).lookingAt()) {
      // Hadoop and Spark log the paths that they are given.
      throw JobFailure.usage(typed + " holds a credential. Give it as a spark.hadoop.* setting.");
    }
    try {
      Path path = URI_START.matcher(typed).lookingAt() ? new Path(typed) : relative(typed);
      Path full = fileSystem(path).makeQualified(path);
      return workingFolder != null && isLocal(full)
          ? path.makeQualified(URI.create("file:///"), relative(workingFolder))
          : full;
    } catch (IllegalArgumentException | UnsupportedFileSystemException e) {
      throw JobFailure.usage("'%s' is not a usable path: %s".formatted(typed, e.getMessage()));
    }
  }

  /** A path below a folder. Hadoop's own constructor reads a colon in the name as a scheme. */
  public static Path child(Path folder, String name) {
    return new Path(folder, relative(name));
  }

  private static Path relative(String name) {
    return new Path(null, null, name);
  }

  /** A path as users write it. */
  public static String show(Path path) {
    return isLocal(path) ? path.toUri().getPath() : path.toString();
  }

  public static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }

  /** Whether a path is the folder itself or lies below it, links on local disk resolved. */
  public static boolean contains(Path folder, Path path) throws IOException {
    return withSlash(path).startsWith(withSlash(folder));
  }

  private static String withSlash(Path path) throws IOException {
    String real = isLocal(path) ? new File(show(path)).getCanonicalPath() : path.toString();
    return real.endsWith("/") ? real : real + "/";
  }

  public synchronized FileSystem fileSystem(Path path) throws IOException {
    if (!isLocal(path)) {
      return path.getFileSystem(configuration());
    }
    if (localDisk == null) {
      localDisk = new LocalDisk();
      localDisk.initialize(URI.create("file:///"), configuration());
    }
    return localDisk;
  }

  public FSDataInputStream open(Path file) throws IOException {
    return fileSystem(file).open(file);
  }

  /** Creates or replaces a file, and the folders above it. */
  public FSDataOutputStream create(Path file) throws IOException {
    return fileSystem(file).create(file, true);
  }

  public boolean exists(Path path) throws IOException {
    return fileSystem(path).exists(path);
  }

  /** A folder's entries by name, or none if it is absent. */
  public List<FileStatus> list(Path folder) throws IOException {
    try {
      return Arrays.stream(fileSystem(folder).listStatus(folder))
          .sorted(Comparator.comparing(status -> status.getPath().getName()))
          .toList();
    } catch (FileNotFoundException absent) {
      return List.of();
    }
  }

  /** Deletes a file or a whole folder, if it is there. */
  public void delete(Path path) throws IOException {
    if (!fileSystem(path).delete(path, true) && exists(path)) {
      throw new IOException("Could not delete " + path);
    }
  }

  /**
   * Moves a file, over one that is there, as after a move that stopped half way on an object store.
   */
  public void move(Path from, Path to) throws IOException {
    FileSystem system = fileSystem(from);
    if (!system.exists(to)) {
      system.mkdirs(to.getParent());
    } else if (!system.delete(to, false)) {
      throw new IOException("Could not replace " + to);
    }
    if (!system.rename(from, to)) {
      throw new IOException("Could not move %s to %s".formatted(from, to));
    }
  }

  /** Local disk with no checksum files, and with no chmod process started for each new file. */
  private static final class LocalDisk extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) {
      // The process's umask has already applied.
    }
  }
}
