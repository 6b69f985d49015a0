package io.quern.jobs.input.files;

import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to read files, where their names and headers do not settle it.
 *
 * @param quotes whether a double quote in CSV quotes a cell
 * @param where a SQL condition on a table's rows, which are numbered as if no others were there
 * @param named the columns that the user named, by which the header is found
 * @param missing spellings of a missing value, beyond the usual ones
 * @param skipInvalid whether to pass over broken JSON lines and undecodable bytes
 */
public record ReadOptions(
    @Nullable Format format,
    String encoding,
    @Nullable Character delimiter,
    boolean quotes,
    @Nullable String where,
    List<String> named,
    List<String> missing,
    boolean skipInvalid)
    implements Serializable {

  public static final ReadOptions DEFAULT =
      new ReadOptions(null, "UTF-8", null, true, null, List.of(), List.of(), false);

  public Charset charset() {
    return Charset.forName(encoding);
  }

  public ReadOptions naming(List<String> columns) {
    return new ReadOptions(
        format, encoding, delimiter, quotes, where, List.copyOf(columns), missing, skipInvalid);
  }

  public ReadOptions inFormat(Format known) {
    return new ReadOptions(known, encoding, delimiter, quotes, where, named, missing, skipInvalid);
  }

  public ReadOptions withMissing(List<String> spellings) {
    return new ReadOptions(
        format, encoding, delimiter, quotes, where, named, List.copyOf(spellings), skipInvalid);
  }

  public ReadOptions skippingInvalid() {
    return new ReadOptions(format, encoding, delimiter, quotes, where, named, missing, true);
  }
}
