"""Whatever ops a repeat holds, its rewrite passes all that the original passes."""

import random
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper, parser
from onnx_checks import assert_equivalent, assert_same_behaviour
from onnxruntime import quantization

# Each makes t from m, which is float[2, 4, 8]. A part in braces may be left out. $f8x8 is a new weight
# of that type and shape, and #1_2 a constant list that all layers share.
STANDARD = [
    "t = LayerNormalization{<axis = -1>}(m, $f8{, $f8})",
    "t, u = LayerNormalization{<epsilon = 0.1>}(m, $f8)",
    "t = SimplifiedLayerNormalization{<stash_type = 1>}(m, $f8)",
    "u = Unsqueeze(m, #0) t = MeanVarianceNormalization{<axes = [1, 2]>}(u)",
    "t = InstanceNormalization{<epsilon = 0.1>}(m, $f4, $f4)",
    "t = BatchNormalization{<momentum = 0.5>}(m, $f4, $f4, $f4, $f4)",
    "t = LpNormalization{<p = 1>}(m)",
    "t = Softmax{<axis = 1>}(m)",
    "t = LogSoftmax{<axis = 1>}(m)",
    "t = Celu{<alpha = 2.0>}(m)",
    "t = HardSwish(m)",
    "t = Selu{<gamma = 2.0>}(m)",
    "t = Shrink{<bias = 0.1>}(m)",
    "t = Clip(m, {$f}, $f)",
    "t{, u} = Dropout(m{, $f})",
    "t = ReduceSum{<keepdims = 0>}(m{, #1})",
    "t = ReduceLogSumExp{<axes = [1]>}(m)",
    "t = ArgMax{<axis = 1>}(m)",
    "t, u = TopK{<largest = 0>}(m, #2)",
    "t, u = Split{<axis = 1>}(m)",
    "t = Slice(m, #0, #2{, #1})",
    't = Pad{<mode = "edge">}(m, #0_0_1_0_0_1)',
    "t = Trilu{<upper = 0>}(m)",
    "t = Conv{<strides = [2]>}(m, $f3x4x3{, $f3})",
    "t = ConvTranspose{<strides = [2]>}(m, $f4x3x3{, $f3})",
    "t{, u} = MaxPool<kernel_shape = [2]{, ceil_mode = 1}>(m)",
    't = Resize{<mode = "linear">}(m, , , #2_4_16)',
    "u = Flatten(m) t = Gemm{<alpha = 2.0>}(u, $f32x5{, $f5})",
    "u, t = LSTM<hidden_size = 2>(m, $f1x8x8, $f1x8x2{, $f1x16})",
    "t = GRU<hidden_size = 2{, linear_before_reset = 1}>(m, $f1x6x8, $f1x6x2)",
    "u = SplitToSequence{<axis = 1>}(m) t = ConcatFromSequence<axis = 0{, new_axis = 1}>(u)",
    "u = QuantizeLinear(m, $f{, $u}) t = DequantizeLinear(u, $f{, $u})",
    "u, v, z = DynamicQuantizeLinear(m) t = MatMulInteger(u, $u8x8{, z})",
    "u = Shape{<start = 0>}(m) t = Expand(m, u)",
]
MICROSOFT = [
    "t = ms.FastGelu(m{, $f8})",
    "t = ms.BiasGelu(m, $f8)",
    "t = ms.QuickGelu{<alpha = 1.0>}(m)",
    "t = ms.FusedMatMul{<transB = 1>}(m, $f8x8)",
    'u = Flatten(m) t = ms.FusedGemm<activation = "Relu"{, alpha = 2.0}>(u, $f32x5{, $f5})',
    't = ms.FusedConv<activation = "Relu">(m, $f3x4x3{, $f3})',
    "t{, , , u} = ms.SkipLayerNormalization{<epsilon = 0.1>}(m, m, $f8{, $f8})",
    "t = ms.SkipSimplifiedLayerNormalization{<epsilon = 0.1>}(m, m, $f8{, $f8})",
    "t = ms.Attention<num_heads = 2{, unidirectional = 1}>(m, $f8x24, $f24)",
    "t = ms.MultiHeadAttention<num_heads = 2{, scale = 0.5}>(m, m, m{, $f24})",
    "t = ms.UnfoldTensor<size = 2{, step = 2}>(m)",
    "t = ms.DynamicQuantizeMatMul(m, $u8x8, $f{, $u})",
    "u, v, z = DynamicQuantizeLinear(m) t = ms.MatMulIntegerToFloat(u, $u8x8, v, $f{, z})",
    "u, v, z = DynamicQuantizeLinear(m) t = ms.QLinearAdd(u, v, z, u, v, z, $f{, $u})",
    "u, v, z = DynamicQuantizeLinear(m) t = ms.QLinearSoftmax<opset = 13{, axis = 1}>(u, v, z, $f, $u)",
    "u = Cast<to = 5>(m) v = Transpose<perm = [0, 2, 1]>(u) t = ms.MatMulInteger16(u, v)",
    "u = Flatten(m) t = ms.MatMulNBits<K = 32, N = 8, block_size = 32{, bits = 4}>(u, $u8x1x16, $f8)",
    "u = Flatten(m) t = ms.MatMulBnb4<K = 32, N = 8, block_size = 32, quant_type = 1>(u, $u128, $f8)",
    "u, t = ms.DynamicQuantizeLSTM<hidden_size = 2>(m, $u1x8x8, $u1x2x8, {$f1x16}, , , , , $f1, $u1, $f1, $u1)",
]
NOT_IN_FUNCTIONS = [
    "u, v, z = DynamicQuantizeLinear(m) t = ms.QLinearConcat<axis = 1>(v, z, u, v, z, u, v, z)",
    "u, v, z = DynamicQuantizeLinear(m) t = ms.QAttention<num_heads = 2>(u, $u8x24, $f24, v, $f)",
    "u = ArgMax<keepdims = 0>(m) v = Cast<to = 6>(u) z, , t = ms.EmbedLayerNormalization(v, , $f2x8, $f8x8, , $f8, $f8)",
]


def repeated(op: str, seed: int) -> onnx.ModelProto:
    """Nine layers around one op, enough for `best` to nest its functions."""
    choices, values = random.Random(f"{seed}{op}"), np.random.default_rng(seed)
    op = re.sub(r"\{(.*?)}", lambda part: choices.choice(["", part[1]]), op).replace("ms.", "com.microsoft.")
    weights: dict[str, Any] = {}

    def weight(found: re.Match[str]) -> str:
        shape = [int(size) for size in re.findall(r"\d+", found[0])]
        drawn = values.random(shape)
        name = f"w{len(weights)}"
        weights[name] = np.array(drawn * 99, np.uint8) if found[1] == "u" else np.array(drawn, np.float32)
        return name

    def constant(found: re.Match[str]) -> str:
        weights[f"c{found[1]}"] = np.array([int(item) for item in found[1].split("_")])
        return f"c{found[1]}"

    layer = f"m = MatMul(x, $f8x8) {op} c = Cast<to = 1>(t) r = ReduceMean<keepdims = 0>(c) s = Sin(r) y = Add(x, s)"
    lines = []
    for n in range(9):
        line = re.sub(r"(?<!\$)\b([xmtuvzcrs])\b", rf"\g<1>{n}_", layer).replace(" y =", f" x{n + 1}_ =")
        lines.append(re.sub(r"#([\d_]+)", constant, re.sub(r"\$([fu])[\dx]*", weight, line)))
    opsets = f'"" : {choices.choice([15, 17])}, "com.microsoft" : 1'
    model = parser.parse_model(
        f"<ir_version: 8, opset_import: [{opsets}]> g (float[2, 4, 8] x0_) => (float[2, 4, 8] x9_) {{ {' '.join(lines)} }}"
    )
    model.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in weights.items())
    if choices.random() < 0.5:
        for n in range(1, 9):
            model.graph.value_info.add().CopyFrom(model.graph.input[0])
            model.graph.value_info[-1].name = f"x{n}_"
    return model


def merged(model: onnx.ModelProto) -> onnx.ModelProto:
    """One If with the graph in both branches and the weights outside, like a merged decoder."""
    graph = model.graph
    branch = helper.make_graph(graph.node, "branch", [], graph.output, value_info=graph.value_info)
    choice = helper.make_node("If", ["flag"], [graph.output[0].name], then_branch=branch, else_branch=branch)
    del graph.node[:], graph.value_info[:]
    graph.node.extend([helper.make_node("Cast", ["cached"], ["flag"], to=onnx.TensorProto.BOOL), choice])
    graph.input.append(helper.make_tensor_value_info("cached", onnx.TensorProto.INT64, [1]))
    return model


def with_run_time_shapes() -> onnx.ModelProto:
    """Layers whose sums onnxruntime fuses with their norms only if it knows both sides' shapes."""
    lines = [
        f"""s{n} = Shape<end = 2>(x{n}) heads{n} = Concat<axis = 0>(s{n}, split) a{n} = Reshape(x{n}, heads{n})
        b{n} = Softmax(a{n}) whole{n} = Shape(x{n}) c{n} = Reshape(b{n}, whole{n}) d{n} = MatMul(c{n}, w{n})
        e{n} = Add(d{n}, x{n}) x{n + 1} = LayerNormalization(e{n}, gain, gain)"""
        for n in range(4)
    ]
    model = parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]> g (float[b, n, 16] x0) => (float[b, n, 16] x4)'
        f"<int64[2] split = {{2, 8}}> {{ {' '.join(lines)} }}"
    )
    values = np.random.default_rng(0)
    for name, shape in [("gain", [16])] + [(f"w{n}", [16, 16]) for n in range(4)]:
        model.graph.initializer.append(numpy_helper.from_array(values.random(shape, np.float32), name))
    return onnx.shape_inference.infer_shapes(model, data_prop=True)


class OneBatch(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self) -> None:
        self.batches = [{"x0": np.random.default_rng(0).random((2, 3, 16), np.float32)}]

    def get_next(self) -> Any:
        return self.batches.pop() if self.batches else None


@pytest.fixture(scope="module")
def originals(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("repeats")
    for seed in range(2):
        for number, op in enumerate(STANDARD + MICROSOFT):
            onnx.save(repeated(op, seed), folder / f"op_{number}_{seed}.onnx")
        for number, op in enumerate(NOT_IN_FUNCTIONS):
            onnx.save(repeated(op, seed), folder / f"in_line_{number}_{seed}.onnx")
    for number, op in enumerate(MICROSOFT):
        onnx.save(merged(repeated(op, 0)), folder / f"merged_{number}.onnx")
    onnx.save(with_run_time_shapes(), folder / "shapes.onnx")
    quantization.quantize_dynamic(folder / "shapes.onnx", folder / "shapes_dynamic.onnx")
    quantization.quantize_static(folder / "shapes.onnx", folder / "shapes_static.onnx", OneBatch())
    return folder


@pytest.mark.parametrize("method", ["layers", "popart"])
def test_repeats_of_many_ops_load_and_keep_their_outputs(quern: Any, originals: Path, method: str) -> None:
    output = quern("outline", "--input", originals, "--rewrite", "--method", method)
    for path in sorted(originals.glob("*.onnx")):
        check = assert_same_behaviour if path.name.startswith("in_line") else assert_equivalent
        check(path, output / "models" / path.name)
