"""Times the engine beside ONNX Runtime as it comes, with all its rewrites on, on one thread and on two.

Needs numpy, onnx and onnxruntime. From the project's root: python tests/benchmarks/engine_speed.py [PART OF A NAME]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnxruntime import quantization

from networks import NETWORKS, mobilenet_v2

ROUNDS, RUNS = 21, 10
Feeds = dict[str, np.ndarray]


class OneSample(quantization.CalibrationDataReader):
    def __init__(self, feeds: Feeds) -> None:
        self.remaining = iter([feeds])

    def get_next(self) -> Feeds | None:
        return next(self.remaining, None)


def their_seconds(model: Path, feeds: Feeds, threads: int) -> float:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    session = ort.InferenceSession(model, options)  # Its threads end with it, and so do not spin beside ours.
    times = []
    for _ in range(RUNS + 1):
        start = time.perf_counter()
        session.run(None, feeds)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def own_seconds(model: Path, inputs: Path, threads: int) -> float:
    line = subprocess.check_output(["build/graphwright", "run", model, "--inputs", inputs, "-o", inputs.with_name("out.npz"),
                                    "--threads", str(threads), "--repeat", str(RUNS)], text=True)
    return float(line.split("median")[1].split()[0]) / 1000


def compare(name: str, model: onnx.ModelProto, folder: Path) -> float:
    path, inputs = folder / "model.onnx", folder / "in.npz"
    onnx.save(model, path)
    shape = [dim.dim_value for dim in model.graph.input[0].type.tensor_type.shape.dim]
    feeds = {"x": np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)}
    np.savez(inputs, **feeds)
    if name.endswith("int8"):
        quantization.quantize_static(path, path, OneSample(feeds), per_channel=True)
    # In turns, so that both meet the same load.
    rounds = [(own_seconds(path, inputs, 1), their_seconds(path, feeds, 1), own_seconds(path, inputs, 2),
               their_seconds(path, feeds, 2)) for _ in range(ROUNDS)]
    ours, theirs, ours_on_two, theirs_on_two = np.transpose(rounds)
    ratio, gain, their_gain = np.median([ours / theirs, ours / ours_on_two, theirs / theirs_on_two], axis=1)
    print(f"{name}: {1000 * np.median(ours):.1f} ms, {ratio:.2f} times ONNX Runtime's; "
          f"two threads gain {gain:.2f} against {their_gain:.2f}", flush=True)
    return ratio


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        ratios = [compare(title, build(), Path(scratch))
                  for title, build in (NETWORKS | {"MobileNet V2 in int8": mobilenet_v2}).items() if "".join(sys.argv[1:]) in title]
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}")
