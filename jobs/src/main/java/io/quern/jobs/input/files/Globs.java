package io.quern.jobs.input.files;

import java.util.function.Predicate;
import org.apache.hadoop.fs.GlobPattern;

/** Hadoop's glob syntax, for file and column names. */
public final class Globs {
  private Globs() {}

  /** Text that is no valid glob, such as a name with one bracket, matches only itself. */
  public static Predicate<String> matcher(String glob) {
    try {
      return new GlobPattern(glob)::matches;
    } catch (RuntimeException malformed) { // Hadoop throws a class of its shaded regex library.
      return glob::equals;
    }
  }

  /** A path that Spark's readers, which take every path as a glob, read literally. */
  public static String escape(String path) {
    return path.replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
  }
}
