package io.quern.jobs.outline;

/** A fault in one graph, which {@code --skip-invalid} passes over. The catcher names the graph. */
final class InvalidGraph extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;

  InvalidGraph(String reason) {
    super(reason);
    this.reason = reason;
  }

  String reason() {
    return reason;
  }
}
