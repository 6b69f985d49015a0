"""Rewritten models pass ONNX's checker and give the original's outputs in onnxruntime."""

import json
import os
import subprocess
import sys

import numpy as np
import onnx
import pandas as pd
import pytest
from conftest import CHECKOUT
from huggingface_hub import hf_hub_download
from onnx import numpy_helper, parser
from onnx_checks import assert_equivalent

HEADER = '<ir_version: 10, opset_import: ["" : 17, "local" : 1]>'


def encoder():
    """examples/encoder.onnx: six attention layers of width 8, with seeded random weights."""
    random = np.random.default_rng(0)
    weights, lines = [], []

    def weight(name, *shape):
        values = random.integers(-8, 9, shape) / 16
        weights.append(numpy_helper.from_array(values.astype(np.float32), name))
        return name

    def dense(result, source):
        lines.append(f"{result}_product = MatMul({source}, {weight(result + '_w', 8, 8)})")
        lines.append(f"{result} = Add({result}_product, {weight(result + '_b', 8)})")

    def add_and_norm(result, source, change):
        lines.append(f"{result}_sum = Add({source}, {change})")
        lines.append(f"{result} = LayerNormalization({result}_sum, {weight(result + '_g', 8)})")

    lines.append(f"h0 = Gather({weight('embedding', 32, 8)}, tokens)")
    for n in range(6):
        for part in "qkv":
            dense(f"{part}{n}", f"h{n}")
        lines.append(f"keys{n} = Transpose(k{n})")
        lines.append(f"scores{n} = MatMul(q{n}, keys{n})")
        lines.append(f"shares{n} = Softmax(scores{n})")
        lines.append(f"mixed{n} = MatMul(shares{n}, v{n})")
        dense(f"attended{n}", f"mixed{n}")
        add_and_norm(f"middle{n}", f"h{n}", f"attended{n}")
        dense(f"up{n}", f"middle{n}")
        lines.append(f"active{n} = Relu(up{n})")
        dense(f"down{n}", f"active{n}")
        add_and_norm(f"h{n + 1}", f"middle{n}", f"down{n}")
    dense("pooled", "h6")
    model = parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]>'
        f"encoder (int64[n] tokens) => (float[n, 8] pooled) {{ {' '.join(lines)} }}"
    )
    model.graph.initializer.extend(weights)
    return model


def three_layers(layer, functions=""):
    """A layer's text three times, from {x} to {y}, with {n} to keep its other names apart."""
    body = " ".join(layer.format(x=f"x{n}", y=f"x{n + 1}", n=n) for n in range(3))
    model = parser.parse_model(
        f"{HEADER} layers (float[2] x0) => (float[2] x3)"
        f"<float[2] w = {{0.5, -2}}, int64 trips = {{3}}, bool yes = {{1}}> {{ {body} }} {functions}"
    )
    onnx.helper.set_model_props(model, {"licence": "made up"})
    return onnx.shape_inference.infer_shapes(model)


def in_body(name: str) -> str:
    """Three layers from NAME0 to NAME3, which read w and x from outside."""
    return " ".join(
        f"{name}a{n} = Mul({name}{n}, w) {name}b{n} = Add({name}a{n}, x) {name}{n + 1} = Tanh({name}b{n})"
        for n in range(3)
    )


AWKWARD = {
    "branches": three_layers("""
        a{n} = Mul({x}, w)
        sum{n} = ReduceSum<keepdims = 0>(a{n})
        up{n} = Cast<to = 9>(sum{n})
        {y} = If(up{n}) <
          then_branch = yes{n} () => (float[size{n}] t{n}) {{ t{n} = Add(a{n}, {x}) }},
          else_branch = no{n} () => (float[size{n}] e{n}) {{ e{n} = Sub(w, a{n}) }}>"""),
    "loop": three_layers("""
        a{n} = Tanh({x})
        b{n} = Loop(trips, yes, a{n}) <body = step{n}
          (int64 i{n}, bool go{n}, float[2] v{n}) => (bool on{n}, float[2] next{n})
          <float[2] own{n} = {{1, 2}}> {{
            on{n} = Identity(go{n})
            m{n} = Mul(v{n}, own{n})
            next{n} = Add(m{n}, {x})
          }}>
        {y} = Sigmoid(b{n})"""),
    "merged": parser.parse_model(
        f"""{HEADER} merged (float[2] x, int64 cached) => (float[2] y) <float[2] w = {{0.5, -2}}> {{
        flag = Cast<to = 9>(cached)
        y = If(flag) <
          then_branch = with_past () => (float[2] t3) {{ t0 = Neg(x) {in_body("t")} }},
          else_branch = no_past () => (float[2] e3) {{ e0 = Abs(x) {in_body("e")} }}> }}"""
    ),
    "loop_of_layers": parser.parse_model(
        f"""{HEADER} looped (float[2] x) => (float[2] y) <float[2] w = {{0.5, -2}}, int64 trips = {{3}}> {{
        y = Loop(trips, , x) <body = step (int64 i, bool go, float[2] v0) => (bool on, float[2] v3)
          {{ on = Identity(go) {in_body("v")} }}> }}"""
    ),
    "scan_of_layers": parser.parse_model(
        f"""{HEADER} scanned (float[2] x, float[3, 2] steps) => (float[2] y) <float[2] w = {{0.5, -2}}> {{
        y = Scan(x, steps) <num_scan_inputs = 1, body = step (float[2] state, float[2] item) => (float[2] v3)
          {{ v0 = Sub(state, item) {in_body("v")} }}> }}"""
    ),
    "own_function": three_layers(
        "a{n} = local.Twice({x}) b{n} = Mul(a{n}, w) {y} = Tanh(b{n})",
        '<domain: "local", opset_import: ["" : 17]> Twice (p) => (q) { q = Add(p, p) }',
    ),
    "empty_slots": three_layers("""
        top{n} = Constant<value = float {{0.25}}>()
        a{n} = Clip({x}, , top{n})
        b{n}, unused{n} = Dropout(a{n})
        {y} = Mul(b{n}, b{n})"""),
}


def test_the_example_is_the_encoder_above(examples):
    assert onnx.load(examples / "encoder.onnx") == encoder()


@pytest.mark.parametrize("options", [[], ["--method", "layers"]])
def test_awkward_models_keep_their_outputs(quern, tmp_path, options):
    for name, model in AWKWARD.items():
        onnx.save(model, tmp_path / f"{name}.onnx")
    output = quern("outline", "--input", tmp_path, "--rewrite", *options)
    for name in AWKWARD:
        assert_equivalent(tmp_path / f"{name}.onnx", output / f"models/{name}.onnx")
    branches = onnx.load(output / "models/merged.onnx").graph.node[-1].attribute
    assert branches[0].g.node[-1].op_type == branches[1].g.node[-1].op_type != "Tanh"


def test_external_data_is_copied_and_a_model_can_be_rewritten_again(quern, tmp_path):
    for name, one_file in [("joined", True), ("apart", False)]:
        (tmp_path / name).mkdir()
        onnx.save(
            encoder(),
            tmp_path / name / "model.onnx",
            save_as_external_data=True,
            all_tensors_to_one_file=one_file,
            location="model.onnx_data",
            size_threshold=200,
        )
    (tmp_path / "config.json").write_text("{}")
    first = quern("outline", "--input", tmp_path, "--rewrite", "--call-cost", 30) / "models"
    second = quern("outline", "--input", first, "--rewrite", "--call-cost", 0) / "models"
    for name in ["joined", "apart"]:
        assert sorted(os.listdir(first / name)) == sorted(os.listdir(tmp_path / name))
        assert_equivalent(tmp_path / name / "model.onnx", first / name / "model.onnx")
        assert_equivalent(tmp_path / name / "model.onnx", second / name / "model.onnx")


@pytest.mark.parametrize("options", [["--reschedule"], ["--method", "layers", "--depth", 2]])
def test_public_models_keep_their_outputs(quern, shared, options):
    folder = shared / "data/outline/onnx"
    output = quern("outline", "--input", folder, "--rewrite", *options)
    weighted = [path for path in sorted(folder.iterdir()) if "weightless" not in path.name]
    assert len(weighted) == 10
    for path in weighted:
        assert_equivalent(path, output / "models" / path.name)


def test_matches_of_a_new_order_pass_the_independent_checker(quern, shared, tmp_path):
    output = quern("outline", "--input", shared / "golden/outline/graphs.jsonl.gz", "--reschedule")
    ops, matches, graphs = (pd.read_parquet(output / name) for name in ["ops", "matches", "graphs"])
    ops.sort_values(["graph", "position"]).to_json(tmp_path / "ops", orient="records", lines=True)
    with open(tmp_path / "results", "w") as results:
        for graph in graphs.itertuples():
            found = matches[matches.graph == graph.graph][["length", "starts"]]
            row = {"graph": graph.graph, "merit": graph.total - graph.left}
            print(json.dumps(row | {"matches": json.loads(found.to_json(orient="records"))}), file=results)
    checker = [
        sys.executable,
        CHECKOUT / "bench/tools/check_outline.py",
        tmp_path / "ops",
        tmp_path / "results",
    ]
    assert subprocess.check_output(checker, text=True).endswith("63 passed, 0 failed\n")


def test_a_pretrained_model_is_its_six_layers_plain_and_quantized(quern):
    files = ["model.onnx", "model_quantized.onnx"]
    originals = [hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}") for file in files]
    inputs = [word for original in originals for word in ("--input", original)]
    output = quern("outline", *inputs, "--method", "layers", "--rewrite", "--strict")
    for original, file in zip(originals, files, strict=True):
        assert_equivalent(original, output / "models" / file)
        model = onnx.load(output / "models" / file)
        (layer,) = model.functions
        assert (layer.name, len(layer.output)) == ("encoder.layer", 1)
        assert {"input", "attention.self.query.bias", "output.LayerNorm.weight"} <= set(layer.input)
        calls = [node.name for node in model.graph.node if node.op_type == layer.name]
        assert calls == [f"encoder.layer.{n}" for n in range(6)]
