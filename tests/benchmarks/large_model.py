"""Reduces a chain of large dense layers, and gives the peak memory as a multiple of the file's size.

Needs numpy and onnx. From the project's root: python tests/benchmarks/large_model.py
"""

import multiprocessing
import os
import subprocess
import tempfile
from pathlib import Path

import onnx

from networks import Net

LAYERS, WIDTH = 22, 4096


def write_model(path: Path) -> None:
    net, x = Net(), "x"
    for _ in range(LAYERS):
        x = net.add("Tanh", net.add("Add", net.add("MatMul", x, net.weight(WIDTH, WIDTH)), net.weight(WIDTH)))
    onnx.save(net.finish([8, WIDTH], x), path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "model.onnx"
        writer = multiprocessing.Process(target=write_model, args=(model,))  # A child starts at its parent's peak.
        writer.start()
        writer.join()
        for options in ([], ["--no-verify"]):
            child = subprocess.Popen(["build/graphwright", "reduce", model, "-o", model.with_name("out.onnx"), *options])
            _, status, usage = os.wait4(child.pid, 0)
            assert status == 0
            size = model.stat().st_size
            print(f"{size / 1e9:.2f} GB {' '.join(options)}: a peak of {1024 * usage.ru_maxrss / size:.2f} times the file")
