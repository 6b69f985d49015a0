package io.quern.jobs.outline.onnx;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Takes a model's initializers out of its rewrite, and puts them back. */
final class Weights {
  private Weights() {}

  /** Leaves only the name of each initializer that is the original's own. */
  static ModelProto without(ModelProto rewritten, ModelProto original) {
    Map<String, TensorProto> own = byName(original);
    return mapped(
        rewritten, tensor -> tensor.equals(own.get(tensor.getName())) ? stub(tensor) : tensor);
  }

  static ModelProto restored(ModelProto stripped, ModelProto original) {
    Map<String, TensorProto> own = byName(original);
    return mapped(
        stripped,
        tensor ->
            tensor.equals(stub(tensor)) ? own.getOrDefault(tensor.getName(), tensor) : tensor);
  }

  private static TensorProto stub(TensorProto tensor) {
    return TensorProto.newBuilder().setName(tensor.getName()).build();
  }

  private static Map<String, TensorProto> byName(ModelProto model) {
    Map<String, TensorProto> tensors = new HashMap<>();
    model.getGraph().getInitializerList().forEach(tensor -> tensors.put(tensor.getName(), tensor));
    return tensors;
  }

  private static ModelProto mapped(ModelProto model, UnaryOperator<TensorProto> change) {
    List<TensorProto> changed = model.getGraph().getInitializerList().stream().map(change).toList();
    return model.toBuilder()
        .setGraph(model.getGraph().toBuilder().clearInitializer().addAllInitializer(changed))
        .build();
  }
}
