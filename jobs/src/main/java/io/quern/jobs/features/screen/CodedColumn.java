package io.quern.jobs.features.screen;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A column of text as its distinct values, in order of first appearance, and a code for each row.
 */
public final class CodedColumn implements Serializable {
  private static final long serialVersionUID = 1;

  private final List<String> distinct = new ArrayList<>();
  private final IntArrayList codes = new IntArrayList();
  private transient @Nullable Object2IntOpenHashMap<String> codeOf;

  public void add(String value) {
    codes.add(intern(value));
  }

  void addAll(CodedColumn other) {
    int[] recoded = other.distinct.stream().mapToInt(this::intern).toArray();
    other.codes.forEach(code -> codes.add(recoded[code]));
  }

  public int rows() {
    return codes.size();
  }

  public List<String> distinct() {
    return distinct;
  }

  /** Each row's place in {@link #distinct}. */
  public int[] codes() {
    return codes.toIntArray();
  }

  public String get(int row) {
    return distinct.get(codes.getInt(row));
  }

  /** Roughly the bytes that it takes, with a string and a hash table entry for each value. */
  long bytes() {
    return 4L * codes.size() + distinct.stream().mapToLong(value -> 64L + value.length()).sum();
  }

  private int intern(String value) {
    if (codeOf == null) {
      codeOf =
          new Object2IntOpenHashMap<>(
              distinct.toArray(String[]::new), IntStream.range(0, distinct.size()).toArray());
    }
    int code = codeOf.getOrDefault(value, distinct.size());
    if (code == distinct.size()) {
      codeOf.put(value, code);
      distinct.add(value);
    }
    return code;
  }
}
