"""Plans reduced full-size networks, and compares each arena with greedy-by-size in the file's order without sharing.

Needs numpy and onnx. From the project's root: python tests/benchmarks/arena_size.py
"""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import onnx

from networks import NETWORKS

PROGRAM = "build/graphwright"
GREEDY = ["--strategy", "greedy", "--no-views", "--no-in-place", "--no-reorder"]


def arena_bytes(model: Path, options: list[str]) -> int:
    plan = model.with_suffix(".json")
    subprocess.run([PROGRAM, "memory", model, "-o", plan, "--no-run", *options], check=True, capture_output=True)
    return json.loads(plan.read_text())["arena_bytes"]


if __name__ == "__main__":
    shares = []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "model.onnx"
        for name, build in NETWORKS.items():
            onnx.save(build(), path)
            subprocess.run([PROGRAM, "reduce", path, "-o", path, "--no-verify"], check=True, capture_output=True)
            best = arena_bytes(path, [])
            shares.append(best / arena_bytes(path, GREEDY))
            print(f"{name}: {best / 1024:,.0f} KiB, {shares[-1]:.2f} of greedy-by-size")
    print(f"geometric mean {statistics.geometric_mean(shares):.2f}")
