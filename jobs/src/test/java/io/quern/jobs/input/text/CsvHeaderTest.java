package io.quern.jobs.input.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.quern.jobs.input.files.Format;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.input.files.InputFiles;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.run.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CsvHeaderTest {
  /**
   * Every task looks for the header, so reading further would be quadratic. A NUL shows how far.
   */
  @Test
  void readsOnlyTheStartOfAFile(@TempDir Path folder) throws IOException {
    Path path =
        Files.writeString(folder.resolve("long.csv"), "a,b\n" + "1,2\n".repeat(50_000) + "\0");
    Storage storage = new Storage(new Configuration());
    InputFile file = InputFiles.single(storage, "--input", path.toString());
    CsvSample sample = CsvSample.of(storage, file, ReadOptions.DEFAULT);
    assertThat(CsvHeader.find(sample, file, Format.CSV, ReadOptions.DEFAULT).names())
        .containsExactly("a", "b");
  }
}
