"""Measures what threads, workers and threshold sharing gain on Fashion-MNIST.

Needs numpy, onnx, Debian's dataset-fashion-mnist, and mpirun for the ranks.
From the project's root: python tests/benchmarks/training_scaling.py
"""

import csv
import shutil
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

PROGRAM = "build/graphwright"
DATA = "/usr/share/datasets/fashion-mnist"
ROUNDS = 3
CNN = """<ir_version: 8, opset_import: ["": 17]> cnn (float[n,1,28,28] x) => (float[n,10] y) {
  c1 = Conv <pads = [1,1,1,1]> (x, w1, b1)  r1 = Relu(c1)  p1 = MaxPool <kernel_shape = [2,2], strides = [2,2]> (r1)
  c2 = Conv <pads = [1,1,1,1]> (p1, w2, b2)  r2 = Relu(c2)  p2 = MaxPool <kernel_shape = [2,2], strides = [2,2]> (r2)
  f = Flatten(p2)  d = Gemm <transB = 1> (f, w3, b3)  r3 = Relu(d)  y = Gemm <transB = 1> (r3, w4, b4)
}"""


def save_cnn(path: Path) -> None:
    model, random = parser.parse_model(CNN), np.random.default_rng(0)
    for layer, shape in enumerate([(16, 1, 3, 3), (32, 16, 3, 3), (128, 1568), (10, 128)], 1):
        weight = random.uniform(-1, 1, shape) / np.sqrt(np.prod(shape[1:]))
        model.graph.initializer.extend([numpy_helper.from_array(weight.astype(np.float32), f"w{layer}"),
                                        numpy_helper.from_array(np.zeros(shape[0], np.float32), f"b{layer}")])
    onnx.save(model, path)


def train(scratch: Path, launcher: list[str], *arguments: str) -> list[dict[str, str]]:
    metrics = scratch / "metrics.csv"
    subprocess.run([*launcher, PROGRAM, "train", *arguments, "--data", DATA, "--metrics", metrics,
                    "-o", scratch / "out.onnx"], check=True, capture_output=True)
    with metrics.open() as rows:
        return list(csv.DictReader(rows))


def compare_speeds(scratch: Path) -> None:
    save_cnn(scratch / "cnn.onnx")
    ways = {"one thread": ([], ["--threads", "1"]), "two threads": ([], ["--threads", "2"]),
            "two workers": ([], ["--threads", "1", "--workers", "2"])}
    if shutil.which("mpirun"):
        ways["two ranks"] = (["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"], [])
    speeds: dict[str, list[float]] = {name: [] for name in [*ways, "two separate runs"]}

    def speeds_in(folder: Path, launcher: list[str], options: list[str]) -> list[float]:
        folder.mkdir(exist_ok=True)
        rows = train(folder, launcher, str(scratch / "cnn.onnx"), "--epochs", "1", "--validation", "0.7", *options)
        return [float(row["samples_per_second"]) for row in rows]

    for _ in range(ROUNDS):
        for name, (launcher, options) in ways.items():
            speeds[name] += speeds_in(scratch, launcher, options)
        # What the machine itself gains from its second core, which may be half of the first.
        with ThreadPoolExecutor() as pool:
            for found in pool.map(lambda name: speeds_in(scratch / name, *ways["one thread"]), "ab"):
                speeds["two separate runs"] += [2 * speed for speed in found]
    alone = statistics.harmonic_mean(speeds["one thread"])
    print("CNN: " + ", ".join(f"{name} {statistics.harmonic_mean(found) / alone:.2f}" for name, found in speeds.items()))


def compare_sharing(scratch: Path) -> None:
    for seed in map(str, range(ROUNDS)):
        exact, threshold = (train(scratch, [], "mlp:256,128", "--epochs", "5", "--workers", "2", "--threads", "1",
                                  "--seed", seed, "--sharing", mode)[-1] for mode in ("exact", "threshold"))
        fewer = float(exact["worker0_bytes_sent"]) / float(threshold["worker0_bytes_sent"])
        print(f"MLP, seed {seed}: threshold sharing sends {fewer:.0f} times fewer bytes, and ends at "
              f"{float(threshold['validation_accuracy']):.1%} against {float(exact['validation_accuracy']):.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        compare_speeds(Path(folder))
        compare_sharing(Path(folder))
