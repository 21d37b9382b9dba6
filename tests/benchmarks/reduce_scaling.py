"""Compares the time to reduce a decoder with the time for ten of it in a row.

Needs numpy and onnx. From the project's root: python tests/benchmarks/reduce_scaling.py DECODER.onnx
The decoder's first input takes token ids, and its first output has one more axis, of scores.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx
from onnx import compose, helper, numpy_helper

COPIES, ROUNDS = 10, 5


def stacked(decoder: onnx.ModelProto) -> onnx.ModelProto:
    """Each copy has weights of its own, and reads the tokens that the one before it scored best."""
    whole = onnx.ModelProto()
    whole.CopyFrom(decoder)
    tokens, *others = (port.name for port in decoder.graph.input)
    for index in range(1, COPIES):
        prefix = f"copy{index}/"
        copy = compose.add_prefix_graph(decoder.graph, prefix)
        whole.graph.node.append(
            helper.make_node("ArgMax", [whole.graph.output[0].name], [prefix + tokens], axis=-1, keepdims=0))
        whole.graph.node.extend(helper.make_node("Identity", [name], [prefix + name]) for name in others)
        whole.graph.node.extend(copy.node)
        for weight in copy.initializer:
            array = numpy_helper.to_array(weight)
            changed = array * array.dtype.type(1 + index / 100) if array.dtype.kind == "f" else array
            whole.graph.initializer.append(numpy_helper.from_array(changed, weight.name))
        whole.graph.output[0].CopyFrom(copy.output[0])
    return whole


def cpu_seconds(model: Path, target: Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    subprocess.run(["build/graphwright", "reduce", model, "-o", target, "--no-verify"], check=True, capture_output=True)
    return used() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        small, large, target = Path(sys.argv[1]), Path(scratch) / "large.onnx", Path(scratch) / "reduced.onnx"
        model = stacked(onnx.load(small))
        onnx.save(model, large)
        times = [(cpu_seconds(small, target), cpu_seconds(large, target)) for _ in range(ROUNDS)]
        one, ten = map(min, zip(*times))
        print(f"{len(model.graph.node):,} nodes took {ten:.2f} s against {one:.2f} s: {ten / one:.1f} times as long")
