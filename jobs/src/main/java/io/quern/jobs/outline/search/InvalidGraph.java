package io.quern.jobs.outline.search;

/** A fault in one graph, which {@code --skip-invalid} passes over. The catcher names the graph. */
public final class InvalidGraph extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;

  public InvalidGraph(String reason) {
    super(reason);
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
