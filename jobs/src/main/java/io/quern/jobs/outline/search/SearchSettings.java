package io.quern.jobs.outline.search;

import io.quern.core.subgraph.Outliner;

/** How each graph is searched. The components are the job's options of the same names. */
public record SearchSettings(
    Method method,
    int depth,
    double callCost,
    float threshold,
    float breakCost,
    boolean reschedule,
    boolean skipInvalid) {
  /** How matches are found. */
  public enum Method {
    BEST,
    POPART,
    LAYERS
  }

  public boolean weighsSequences() {
    return method == Method.POPART;
  }

  public boolean findsLayers() {
    return method == Method.LAYERS;
  }

  /** Whether the matches may refer to another order of the ops than the one given. */
  public boolean reorders() {
    return reschedule || findsLayers();
  }

  Outliner outliner() {
    if (findsLayers()) {
      return Outliner.layers().withDepth(depth).withCallCost(callCost);
    }
    Outliner inGivenOrder =
        (method == Method.BEST ? Outliner.best() : Outliner.popart())
            .withThreshold(threshold)
            .withCallCost(callCost)
            .withBreakCost(breakCost);
    return reschedule ? inGivenOrder.withRescheduling() : inGivenOrder;
  }
}
