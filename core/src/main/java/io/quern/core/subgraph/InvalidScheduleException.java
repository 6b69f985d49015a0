package io.quern.core.subgraph;

import io.quern.core.PublicApi;

/** Ops that do not form a schedule. The message names the op at fault and the way out. */
@PublicApi
public final class InvalidScheduleException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  /** Kinds spell out their attributes, and this much of one is enough to recognise it. */
  private static final int KIND_CHARACTERS = 60;

  private final int position;

  InvalidScheduleException(int position, String kind, String fault) {
    super("Op %s (%s) %s".formatted(position, shorten(kind), fault));
    this.position = position;
  }

  /** The position of the op at fault, from 0. */
  public int position() {
    return position;
  }

  private static String shorten(String kind) {
    return kind.length() <= KIND_CHARACTERS ? kind : kind.substring(0, KIND_CHARACTERS) + "...";
  }
}
