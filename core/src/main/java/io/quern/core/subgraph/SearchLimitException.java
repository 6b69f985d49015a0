package io.quern.core.subgraph;

import io.quern.core.PublicApi;

/** The {@code popart} search passed its limit on work or memory. {@code best} never throws this. */
@PublicApi
public final class SearchLimitException extends RuntimeException {
  private static final long serialVersionUID = 1;

  SearchLimitException(String message) {
    super(message);
  }
}
