"""What a rewritten model must have in common with its original."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

Feed = dict[str, Any]


def made_up(value: Any) -> Any:
    random = np.random.default_rng(0)
    # A decoder's mask covers its past tokens and its new ones.
    shape = [size if isinstance(size, int) else 4 if "total" in str(size) else 2 for size in value.shape]
    if "float" in value.type:
        return random.normal(size=shape).astype(np.float32)
    whole = np.ones(shape) if "mask" in value.name else random.integers(0, 2, shape)
    return whole.astype(np.int32 if "int32" in value.type else np.int64)


def run(path: Path) -> tuple[list[Any], int]:
    """The outputs for made-up inputs, and the number of nodes that onnxruntime's optimiser leaves."""
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.optimized_model_filepath = f"{folder}/optimised.onnx"
        session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        nodes = len(onnx.load(options.optimized_model_filepath, load_external_data=False).graph.node)
    return session.run(None, {value.name: made_up(value) for value in session.get_inputs()}), nodes


def passes_checker(path: Path) -> bool:
    try:
        onnx.checker.check_model(path, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def assert_same_behaviour(original: Path, rewritten: Path) -> None:
    if passes_checker(original):
        onnx.checker.check_model(rewritten, full_check=True)
    (expected, nodes_before), (actual, nodes_after) = run(original), run(rewritten)
    for one, other in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(one, other, err_msg=str(rewritten))
    assert nodes_after <= nodes_before, rewritten


def assert_equivalent(original: Path, rewritten: Path) -> None:
    """The same behaviour, from a model that has gained functions."""
    assert_same_behaviour(original, rewritten)
    before, after = (onnx.load(path, load_external_data=False) for path in (original, rewritten))
    assert len(after.functions) > len(before.functions), rewritten
    assert after.metadata_props == before.metadata_props
    assert after.functions[: len(before.functions)] == list(before.functions)
