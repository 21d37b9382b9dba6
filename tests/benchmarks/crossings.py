"""Counts the crossings in the drawing of each model, from its geometry alone.

Needs numpy. From the project's root: python tests/benchmarks/crossings.py MODEL.onnx...
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np


def crossings(geometry: Path) -> tuple[int, int]:
    """The points at which lines cross, and the crossing pairs of edges, which counts a trunk once per reader."""
    edges_along: dict[tuple[float, ...], int] = defaultdict(int)
    for edge in json.loads(geometry.read_text())["edges"]:
        for start, end in zip(edge["points"], edge["points"][1:]):
            edges_along[(*start, *end, edge["from"])] += 1
    # Each x is nudged by its edge's source, so that lines do not meet exactly at a corner.
    lines = np.array(sorted(edges_along, key=lambda line: line[1]))
    counts = [edges_along[tuple(line)] for line in lines]
    lines[:, [0, 2]] += (lines[:, [4]] * 0.618 % 1) * 0.01
    points, pairs = set(), 0
    for index, (x0, y0, x1, y1, source) in enumerate(lines):
        others = lines[index + 1:np.searchsorted(lines[:, 1], y1)]
        top, bottom = others[:, 1], np.minimum(others[:, 3], y1)

        def gap(y: np.ndarray) -> np.ndarray:
            theirs = others[:, 0] + (others[:, 2] - others[:, 0]) * (y - top) / (others[:, 3] - top)
            return theirs - (x0 + (x1 - x0) * (y - y0) / (y1 - y0))

        for other in np.flatnonzero((gap(top) * gap(bottom) < 0) & (others[:, 4] != source)):
            share = gap(top)[other] / (gap(top)[other] - gap(bottom)[other])
            points.add((*sorted((source, others[other, 4])), round(top[other] + share * (bottom[other] - top[other]), 2)))
            pairs += counts[index] * counts[index + 1 + other]
    return len(points), pairs


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for model in map(Path, sys.argv[1:]):
            subprocess.run(["build/graphwright", "render", model, "-o", f"{scratch}/layout.json"], check=True)
            print("{}: {} crossings, {} pairs of edges".format(model.stem, *crossings(Path(scratch) / "layout.json")))
