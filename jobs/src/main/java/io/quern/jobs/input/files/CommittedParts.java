package io.quern.jobs.input.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * The log that Structured Streaming keeps beside its files. A part that it does not list is of a
 * batch that failed or is still being written, and its rows will come again.
 */
final class CommittedParts {
  static final String LOG = "_spark_metadata";

  private static final Pattern BATCH = Pattern.compile("\\d{1,18}(\\.compact)?");
  private static final ObjectMapper JSON = new ObjectMapper();

  private CommittedParts() {}

  /** The file names, which are unique, since the logged paths are wrong once a folder has moved. */
  static Set<String> names(Storage storage, Path log) throws IOException {
    List<Path> newestFirst =
        storage.list(log).stream()
            .map(FileStatus::getPath)
            .filter(batch -> BATCH.matcher(batch.getName()).matches())
            .sorted(
                Comparator.comparingLong(
                    batch -> -Long.parseLong(FilenameUtils.getBaseName(batch.getName()))))
            .toList();
    Set<String> names = new HashSet<>();
    for (Path batch : newestFirst) {
      try (BufferedReader lines =
          new BufferedReader(new InputStreamReader(storage.open(batch), UTF_8))) {
        lines.readLine(); // The version.
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          names.add(FilenameUtils.getName(JSON.readTree(line).path("path").asText()));
        }
      } catch (JsonProcessingException e) {
        throw JobFailure.badInput(
            Storage.show(batch) + " is damaged, so the stream's finished parts are not known.");
      }
      if (batch.getName().endsWith(".compact")) { // It holds all before it.
        break;
      }
    }
    return names;
  }
}
