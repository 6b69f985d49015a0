package io.quern.jobs.split.duplicates;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quern.jobs.run.Varints;

/**
 * What an audit says of a duplicate.
 *
 * @param row its number in its input, from 0
 * @param id its value of {@code --id}, or ""
 * @param groupId the first id of its group, or ""
 */
public record CopiedRow(String fold, long row, String id, String groupId) {
  public static CopiedRow of(Copies.Copy copy) {
    Varints.Reader in = new Varints.Reader(copy.detail());
    return new CopiedRow(new String(copy.side(), UTF_8), in.number(), in.text(), in.text());
  }

  public Copies.Copy toCopy(Varints.Writer scratch) {
    return new Copies.Copy(fold.getBytes(UTF_8), scratch.number(row).text(id).text(groupId).take());
  }
}
