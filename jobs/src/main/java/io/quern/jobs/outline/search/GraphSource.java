package io.quern.jobs.outline.search;

import io.quern.core.subgraph.Outline;
import io.quern.core.subgraph.Signature;

/** A searched graph, and what its file says beyond the schedule. An op table says no more. */
public interface GraphSource {
  /** How many tensors a block takes, and how many it gives. */
  record Arity(int inputs, int outputs) {}

  Outline outline();

  default Arity arity(int match) {
    Signature signature = Signature.of(outline(), match);
    return new Arity(signature.inputs().size(), signature.outputs().size());
  }

  /** The body that an op lies in, or "" for the main graph. */
  default String body(int position) {
    return "";
  }

  /** The op's own name, or "". */
  default String opName(int position) {
    return "";
  }

  /** Whether the op only stands for a weight or a constant. */
  default boolean isConstant(int position) {
    return outline().schedule().inputs(position).isEmpty();
  }
}
