package io.quern.jobs.outline.onnx;

import io.quern.core.subgraph.Outline;
import io.quern.jobs.outline.model.ModelOutline;
import io.quern.jobs.outline.rewrite.Ports;
import io.quern.jobs.outline.search.GraphSource;

/** A searched model, as the tables and the report ask about it. */
record OnnxSource(ModelOutline found) implements GraphSource {
  @Override
  public Outline outline() {
    return found.outline();
  }

  @Override
  public Arity arity(int match) {
    Ports ports = Ports.of(found, match);
    return new Arity(ports.inputs().size(), ports.outputs().size());
  }

  @Override
  public String body(int position) {
    return found.scope(position).path();
  }

  @Override
  public String opName(int position) {
    return found.node(position).getName();
  }

  @Override
  public boolean isConstant(int position) {
    return found.isConstant(position);
  }
}
