"""Times models in ONNX Runtime before and after reduction, with its own rewrites on and off.

Needs numpy, onnx and onnxruntime. From the project's root:
python tests/benchmarks/reduced_speed.py [MODEL.onnx]... [--skip RULE]...
Without models it builds a full-size ResNet-18, a BERT-base layer and a GPT-2 block.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort

from networks import Net, bert_layer, resnet18

LEVELS = {"on": ort.GraphOptimizationLevel.ORT_ENABLE_ALL, "off": ort.GraphOptimizationLevel.ORT_DISABLE_ALL}
SIZES = {"batch": 2, "sequence": 32}
OTHER_SIZE = 64
SESSIONS, SECONDS = 4, 0.5


def gpt2_block() -> onnx.ModelProto:
    """The feed-forward half, with the flattened Gemms that GPT-2 is exported with."""
    net = Net()

    def linear(x: str, before: int, after: int) -> str:
        flat = net.add("Reshape", x, net.constant(np.array([-1, before])))
        product = net.add("Gemm", flat, net.weight(before, after), net.weight(after))
        return net.add("Reshape", product, net.constant(np.array([1, 128, after])))

    return net.finish([1, 128, 768], net.add("Add", "x", linear(net.add("Tanh", linear("x", 768, 3072)), 3072, 768)))


def session_of(path: Path, level: ort.GraphOptimizationLevel) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.graph_optimization_level = level
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def feeds_for(session: ort.InferenceSession) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    feeds = {}
    for port in session.get_inputs():
        shape = [size if isinstance(size, int) else SIZES.get(size, OTHER_SIZE) for size in port.shape]
        name = port.type.removeprefix("tensor(").removesuffix(")")
        kind = np.dtype("float32" if name == "float" else name)
        feeds[port.name] = (random.uniform(-1, 1, shape) if kind.kind == "f" else np.ones(shape)).astype(kind)
    return feeds


def time_ratio(before: Path, after: Path, level: ort.GraphOptimizationLevel) -> float:
    """The median over pairs of neighbouring runs, in several sessions, since memory placement alone moves times."""
    ratios: list[float] = []
    for attempt in range(SESSIONS):
        order = [before, after] if attempt % 2 == 0 else [after, before]
        sessions = {path: session_of(path, level) for path in order}
        feeds = feeds_for(sessions[before])
        end = time.perf_counter() + SECONDS
        while time.perf_counter() < end:
            seconds = {}
            for path, session in sessions.items():
                start = time.perf_counter()
                session.run(None, feeds)
                seconds[path] = time.perf_counter() - start
            ratios.append(seconds[after] / seconds[before])
    return statistics.median(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="*")
    parser.add_argument("--skip", action="append", default=[], metavar="RULE")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        models = arguments.models
        for build in () if models else (resnet18, bert_layer, gpt2_block):
            models.append(Path(scratch) / f"{build.__name__}.onnx")
            onnx.save(build(), models[-1])
        for model in models:
            reduced = Path(scratch) / "reduced.onnx"
            subprocess.run(["build/graphwright", "reduce", model, "-o", reduced, "--no-verify",
                            *(f"--skip={rule}" for rule in arguments.skip)], check=True, capture_output=True)
            ratios = (f"rewrites {name} {time_ratio(model, reduced, level):.3f}" for name, level in LEVELS.items())
            print(f"{model.stem:24} {', '.join(ratios)}", flush=True)


if __name__ == "__main__":
    main()
