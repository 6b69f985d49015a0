package io.quern.jobs.outline.search;

import io.quern.core.subgraph.Outliner;

/** How each graph is searched. The components are the job's options of the same names. */
public record SearchSettings(
    Method method,
    double callCost,
    float threshold,
    float breakCost,
    boolean reschedule,
    boolean skipInvalid) {
  /** How matches are found. */
  public enum Method {
    BEST,
    POPART
  }

  public boolean weighsSequences() {
    return method == Method.POPART;
  }

  Outliner outliner() {
    Outliner inGivenOrder =
        (method == Method.BEST ? Outliner.best() : Outliner.popart())
            .withThreshold(threshold)
            .withCallCost(callCost)
            .withBreakCost(breakCost);
    return reschedule ? inGivenOrder.withRescheduling() : inGivenOrder;
  }
}
