package io.quern.jobs.output;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** The tables and files of a result that is still in memory. */
public final class Contents {
  private final Map<String, OutputTable> tables = new LinkedHashMap<>();
  private final List<OutputFile> driverFiles = new ArrayList<>();
  private final List<JavaRDD<OutputFile>> taskFiles = new ArrayList<>();
  private @Nullable List<String> taskFileNames;

  public void add(OutputTable table) {
    tables.put(table.name(), table);
  }

  public void add(OutputFile file) {
    driverFiles.add(file);
  }

  /** A task always writes every file of its partition, each before it asks for the next. */
  public void add(JavaRDD<OutputFile> files) {
    taskFiles.add(files);
  }

  public Map<String, OutputTable> tables() {
    return Collections.unmodifiableMap(tables);
  }

  public List<OutputFile> driverFiles() {
    return Collections.unmodifiableList(driverFiles);
  }

  List<JavaRDD<OutputFile>> taskFiles() {
    return taskFiles;
  }

  public List<String> fileNames() {
    if (taskFileNames == null) {
      taskFileNames =
          taskFiles.stream()
              .flatMap(files -> files.map(Contents::discard).collect().stream())
              .toList();
    }
    return Stream.concat(driverFiles.stream().map(OutputFile::name), taskFileNames.stream())
        .toList();
  }

  /** One file's bytes, on the driver. */
  public Optional<byte[]> read(String name) throws IOException {
    for (OutputFile file : driverFiles) {
      if (file.name().equals(name)) {
        return Optional.of(file.bytes());
      }
    }
    return taskFiles.stream()
        .flatMap(files -> files.flatMap(file -> bytesIfNamed(file, name)).collect().stream())
        .findFirst();
  }

  private static Iterator<byte[]> bytesIfNamed(OutputFile file, String name) throws IOException {
    if (file.name().equals(name)) {
      return List.of(file.bytes()).iterator();
    }
    discard(file);
    return Collections.emptyIterator();
  }

  private static String discard(OutputFile file) throws IOException {
    file.writeTo(OutputStream.nullOutputStream());
    return file.name();
  }
}
