package io.quern.jobs.outline.rewrite;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.AttributeProto.AttributeType;
import ai.onnx.proto.OnnxMl.FunctionProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import io.quern.jobs.outline.model.OnnxGraphs;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How ops fare inside a function. In a graph, onnxruntime fills in omitted attributes, and corrects
 * an op's output types from its schema. In a function it leaves both to ONNX's own inference, which
 * does neither. The lists come from loading every op that onnxruntime 1.32 registers, both ways.
 */
final class OpSupport {
  /** From best to worst. */
  enum Level {
    /** The checker and onnxruntime infer its types. */
    STANDARD,
    /** Only onnxruntime does. */
    RUNTIME_ONLY,
    /** Neither does, inside a function: a custom op. */
    UNKNOWN,
    /** A function that holds it does not load, or could not be shown to. */
    REFUSED
  }

  private static final Set<String> STANDARD_DOMAINS =
      Set.of("", "ai.onnx.ml", "ai.onnx.preview", "ai.onnx.preview.training", "ai.onnx.training");

  private static final Set<String> RUNTIME_DOMAINS = Set.of("com.microsoft", "com.microsoft.nchwc");

  /** Ops that onnxruntime adds to the default domain, and the opset in which ONNX took each up. */
  private static final Map<String, Integer> STANDARD_SINCE =
      Map.of(
          "LayerNormalization", 17,
          "ThresholdedRelu", 10,
          "SimplifiedLayerNormalization", Integer.MAX_VALUE,
          "MemcpyFromHost", Integer.MAX_VALUE,
          "MemcpyToHost", Integer.MAX_VALUE);

  private static final int FIRST_OPSET_WITH_MEAN_VARIANCE = 9;

  private static final Set<String> REFUSED =
      Set.of(
          // Their inference gives a wrong type, or none.
          "com.microsoft:DequantizeWithOrder",
          "com.microsoft:EmbedLayerNormalization",
          "com.microsoft:QAttention",
          "com.microsoft:QEmbedLayerNormalization",
          "com.microsoft:QLinearConcat",
          "com.microsoft:RemovePadding",
          // Withdrawn from ONNX.
          "Affine",
          "Crop",
          "DynamicSlice",
          "GRUUnit",
          "GivenTensorFill",
          "ImageScaler",
          "ParametricSoftplus",
          "Scale",
          "ScaledTanh",
          // Not tried.
          "com.microsoft:AttnLSTM",
          "com.microsoft:BeamSearch",
          "com.microsoft:EPContext",
          "com.microsoft:GatherPacked",
          "com.microsoft:GreedySearch",
          "com.microsoft:Mamba2Verify",
          "com.microsoft:MatMulBlockQuantizedFp8Weight",
          "com.microsoft:MaxpoolWithMask",
          "com.microsoft:PackedSparseAttentionIndexer",
          "com.microsoft:PackedSparseAttentionIndexerMerge",
          "com.microsoft:Sampling",
          "com.microsoft:SparseAttentionIndexer",
          "com.microsoft:SparseToDenseMatMul",
          "com.microsoft:Tokenizer",
          "com.microsoft:WhisperBeamSearch",
          "com.microsoft.nchwc:Upsample");

  /**
   * The defaults that inference needs spelled out. Only these are, because an older runtime refuses
   * an attribute that was added later.
   */
  private static final Map<String, List<AttributeProto>> NEEDED_DEFAULTS =
      Map.of(
          "LayerNormalization", List.of(integer("axis", -1), integer("stash_type", 1)),
          "SimplifiedLayerNormalization", List.of(integer("axis", -1), integer("stash_type", 1)),
          "MeanVarianceNormalization", List.of(integers("axes", 0, 2, 3)),
          "com.microsoft:DequantizeBFP", List.of(integer("dtype", 1)),
          "com.microsoft:UnfoldTensor", List.of(integer("dim", -1), integer("step", 1)));

  private final long opset;
  private final Map<String, FunctionProto> functions = new HashMap<>();
  private final Map<String, Level> functionLevels = new HashMap<>();

  OpSupport(ModelProto model) {
    opset = OnnxGraphs.defaultOpset(model);
    model
        .getFunctionsList()
        .forEach(
            function -> functions.put(key(function.getDomain(), function.getName()), function));
  }

  /** A call of one of the model's own functions fares as the worst of its ops. */
  Level level(NodeProto node) {
    Level own = isCall(node) ? functionLevel(key(node)) : opLevel(node);
    // A body declares the types that it gives, so only a refusal inside it shows.
    boolean refusedInside =
        OnnxGraphs.bodies(node).stream()
            .flatMap(body -> body.getNodeList().stream())
            .anyMatch(inner -> level(inner).compareTo(Level.UNKNOWN) >= 0);
    return refusedInside ? Level.REFUSED : own;
  }

  /** Whether the checker has no schema for the op. It overlooks all errors after such a one. */
  boolean silencesChecker(NodeProto node) {
    Level level = opLevel(node);
    return !isCall(node) && level != Level.STANDARD && !isWithdrawn(node, level);
  }

  void spellOutDefaults(NodeProto.Builder node) {
    for (AttributeProto needed :
        NEEDED_DEFAULTS.getOrDefault(key(node.getDomain(), node.getOpType()), List.of())) {
      if (node.getAttributeList().stream()
          .noneMatch(has -> has.getName().equals(needed.getName()))) {
        node.addAttribute(needed);
      }
    }
  }

  private static boolean isWithdrawn(NodeProto node, Level level) {
    return level == Level.REFUSED && OnnxGraphs.domain(node.getDomain()).isEmpty();
  }

  private boolean isCall(NodeProto node) {
    return functions.containsKey(key(node));
  }

  private Level opLevel(NodeProto node) {
    String key = key(node);
    String domain = OnnxGraphs.domain(node.getDomain());
    if (REFUSED.contains(key)
        || (key.equals("MeanVarianceNormalization") && opset < FIRST_OPSET_WITH_MEAN_VARIANCE)) {
      return Level.REFUSED;
    } else if (RUNTIME_DOMAINS.contains(domain) || opset < STANDARD_SINCE.getOrDefault(key, 0)) {
      return Level.RUNTIME_ONLY;
    }
    return STANDARD_DOMAINS.contains(domain) ? Level.STANDARD : Level.UNKNOWN;
  }

  private Level functionLevel(String key) {
    Level worst = functionLevels.putIfAbsent(key, Level.REFUSED); // Ends a recursive one.
    if (worst == null) {
      worst = Level.STANDARD;
      for (NodeProto node :
          functions.getOrDefault(key, FunctionProto.getDefaultInstance()).getNodeList()) {
        worst = worse(worst, level(node));
      }
      functionLevels.put(key, worst);
    }
    return worst;
  }

  static Level worse(Level one, Level other) {
    return one.compareTo(other) > 0 ? one : other;
  }

  private static String key(NodeProto node) {
    return key(node.getDomain(), node.getOpType());
  }

  private static String key(String domain, String type) {
    return OnnxGraphs.domain(domain).isEmpty() ? type : domain + ":" + type;
  }

  private static AttributeProto integer(String name, long value) {
    return AttributeProto.newBuilder().setName(name).setType(AttributeType.INT).setI(value).build();
  }

  private static AttributeProto integers(String name, long... values) {
    return AttributeProto.newBuilder()
        .setName(name)
        .setType(AttributeType.INTS)
        .addAllInts(Arrays.stream(values).boxed().toList())
        .build();
  }
}
