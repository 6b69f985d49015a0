package io.quern.jobs.outline;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.OptionsBuilder;
import io.quern.jobs.option.Options;
import io.quern.jobs.outline.rewrite.OnnxRewriter;

/**
 * The options of {@link OutlineJob}. Each is the command's flag of the same name, with its default.
 */
@PublicApi
public final class OutlineOptions {
  /** How matches are found. */
  public enum Method {
    /** Leaves as little as it can. */
    BEST,
    /** Gives the matches of Graphcore PopART's outliner. */
    POPART,
    /** Gives one match for each kind of repeated layer. */
    LAYERS
  }

  final Options values;

  private OutlineOptions(Options values) {
    this.values = values;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Starts from the defaults. */
  public static final class Builder extends OptionsBuilder<Builder> {
    private Builder() {
      super(new OutlineDefinition(), Options.NONE);
    }

    public Builder method(Method choice) {
      return set(OutlineDefinition.METHOD, choice);
    }

    /** For {@link Method#LAYERS}: 2 also outlines the repeats inside each layer. */
    public Builder depth(int levels) {
      return set(OutlineDefinition.DEPTH, levels);
    }

    public Builder threshold(float value) {
      return set(OutlineDefinition.THRESHOLD, value);
    }

    public Builder callCost(double cost) {
      return set(OutlineDefinition.CALL_COST, cost);
    }

    public Builder breakCost(float cost) {
      return set(OutlineDefinition.BREAK_COST, cost);
    }

    public Builder reschedule() {
      return set(OutlineDefinition.RESCHEDULE, true);
    }

    /** Gives each ONNX model, rewritten, as the result's file {@code models/GRAPH.onnx}. */
    public Builder rewrite() {
      return set(OutlineDefinition.REWRITE, true);
    }

    /** Gives functions only the outputs that are read, though onnxruntime may then fuse less. */
    public Builder dropShapes() {
      return set(OutlineDefinition.SHAPES, OnnxRewriter.Shapes.DROP);
    }

    public Builder skipInvalid() {
      return set(OutlineDefinition.SKIP_INVALID, true);
    }

    public OutlineOptions build() {
      return new OutlineOptions(checked());
    }
  }
}
