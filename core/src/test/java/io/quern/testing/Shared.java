package io.quern.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;

/** The public data and reference results that are kept beside the checkout. */
public final class Shared {
  public static final Path CHECKOUT = Path.of(System.getProperty("quern.checkout", ".."));

  private Shared() {}

  /** Skips the calling test where the file is absent, or fails it in CI. */
  public static Path path(String relative) {
    Path path = CHECKOUT.toAbsolutePath().normalize().resolveSibling("shared").resolve(relative);
    if (!Files.exists(path)) {
      String reason = path + " is absent";
      assertNotEquals("true", System.getenv("CI"), reason);
      System.err.println("Skipped: " + reason);
      abort(reason);
    }
    return path;
  }

  /** The lines of a file of generated cases, which is part of the checkout. */
  public static List<String> recorded(String name) {
    try {
      return Files.readAllLines(CHECKOUT.resolve("core/src/test/resources/recorded").resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The lines of a plain or gzipped file. */
  public static List<String> lines(String relative) {
    try (InputStream file = Files.newInputStream(path(relative));
        InputStream in = relative.endsWith(".gz") ? new GZIPInputStream(file) : file) {
      return new String(in.readAllBytes(), UTF_8).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
