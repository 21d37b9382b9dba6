"""Times the engine beside ONNX Runtime with its rewrites off, on a full-size ResNet-18 and a BERT-base layer.

Needs numpy, onnx and onnxruntime. From the project's root: python tests/benchmarks/engine_speed.py [THREADS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import TensorProto, helper, numpy_helper

TIMER = Path("build/tests/engine_timer")
ROUNDS, RUNS = 5, 10


class Net:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []
        self.random = np.random.default_rng(0)

    def constant(self, array: np.ndarray) -> str:
        self.weights.append(numpy_helper.from_array(array, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def weight(self, *shape: int, low: float = -0.04, high: float = 0.04) -> str:
        return self.constant(self.random.uniform(low, high, shape).astype(np.float32))

    def add(self, op: str, *inputs: str, **attributes: object) -> str:
        self.nodes.append(helper.make_node(op, inputs, [f"t{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def finish(self, input_shape: list[int], output: str) -> onnx.ModelProto:
        graph = helper.make_graph(self.nodes, "benchmark", [helper.make_tensor_value_info("x", TensorProto.FLOAT, input_shape)],
                                  [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)], self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def resnet18() -> onnx.ModelProto:
    net = Net()

    def conv_norm(x: str, before: int, after: int, kernel: int, stride: int) -> str:
        x = net.add("Conv", x, net.weight(after, before, kernel, kernel), pads=[kernel // 2] * 4, strides=[stride] * 2)
        return net.add("BatchNormalization", x, *(net.weight(after, low=0.5, high=1.0) for _ in range(4)))

    x = net.add("Relu", conv_norm("x", 3, 64, 7, 2))
    x = net.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    channels = 64
    for width in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = width // channels
        branch = conv_norm(net.add("Relu", conv_norm(x, channels, width, 3, stride)), width, width, 3, 1)
        x = net.add("Relu", net.add("Add", branch, x if stride == 1 else conv_norm(x, channels, width, 1, stride)))
        channels = width
    x = net.add("Flatten", net.add("GlobalAveragePool", x))
    return net.finish([1, 3, 224, 224], net.add("Gemm", x, net.weight(1000, 512), net.weight(1000), transB=1))


def bert_layer() -> onnx.ModelProto:
    net = Net()

    def linear(x: str, before: int, after: int) -> str:
        return net.add("Add", net.add("MatMul", x, net.weight(before, after)), net.weight(after))

    def heads(order: list[int]) -> str:
        split = net.add("Reshape", linear("x", 768, 768), net.constant(np.array([1, 128, 12, 64])))
        return net.add("Transpose", split, perm=order)

    def number(value: float) -> str:
        return net.constant(np.array(value, np.float32))

    def add_norm(x: str, y: str) -> str:
        return net.add("LayerNormalization", net.add("Add", x, y), net.weight(768, low=0.9, high=1.1), net.weight(768))

    scores = net.add("Div", net.add("MatMul", heads([0, 2, 1, 3]), heads([0, 2, 3, 1])), number(8))
    mixed = net.add("Transpose", net.add("MatMul", net.add("Softmax", scores), heads([0, 2, 1, 3])), perm=[0, 2, 1, 3])
    x = add_norm("x", linear(net.add("Reshape", mixed, net.constant(np.array([1, 128, 768]))), 768, 768))
    wide = linear(x, 768, 3072)
    gate = net.add("Add", net.add("Erf", net.add("Div", wide, number(2**0.5))), number(1))
    return net.finish([1, 128, 768], add_norm(x, linear(net.add("Mul", net.add("Mul", wide, gate), number(0.5)), 3072, 768)))


def compare(name: str, model: onnx.ModelProto, threads: int, folder: Path) -> None:
    path = folder / "model.onnx"
    onnx.save(model, path)
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    feeds = {"x": np.random.default_rng(0).uniform(-1, 1, session.get_inputs()[0].shape).astype(np.float32)}
    theirs: list[float] = []
    ours: list[list[str]] = []
    for _ in range(ROUNDS):  # In turns, so that both meet the same load.
        for _ in range(RUNS):
            start = time.perf_counter()
            session.run(None, feeds)
            theirs.append(time.perf_counter() - start)
        ours.append(subprocess.check_output([TIMER, path, str(RUNS), str(threads)], text=True).splitlines())
    headline, *operators = min(ours, key=lambda lines: float(lines[0].split()[1]))
    instructions, seconds = headline.split()
    print(f"{name}: {float(seconds) * 1000:.1f} ms ({instructions}) against {min(theirs) * 1000:.1f} ms: "
          f"{float(seconds) / min(theirs):.2f} times ONNX Runtime\n  {', '.join(operators)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for title, build in (("ResNet-18", resnet18), ("BERT-base layer", bert_layer)):
            compare(title, build(), int(sys.argv[1]) if len(sys.argv) > 1 else 1, Path(scratch))
