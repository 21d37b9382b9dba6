"""Full-size networks with seeded weights, for the benchmarks beside this file. Each has the one input `x`."""

from collections.abc import Callable

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

IMAGE = [1, 3, 224, 224]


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
    return net.finish(IMAGE, net.add("Gemm", x, net.weight(1000, 512), net.weight(1000), transB=1))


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


def inverted_residuals(stages: list[tuple[int, int, int, int, int]], is_efficient: bool) -> onnx.ModelProto:
    """A stage is its expansion, kernel, width, number of blocks and stride."""
    net = Net()
    limits = [] if is_efficient else [net.constant(np.array(limit, np.float32)) for limit in (0, 6)]

    def conv(x: str, before: int, after: int, kernel: int = 1, stride: int = 1, groups: int = 1) -> str:
        bound = (3 / (before // groups * kernel**2)) ** 0.5
        return net.add("Conv", x, net.weight(after, before // groups, kernel, kernel, low=-bound, high=bound), net.weight(after),
                       kernel_shape=[kernel] * 2, pads=[kernel // 2] * 4, strides=[stride] * 2, group=groups)

    def activate(x: str) -> str:
        return net.add("Mul", x, net.add("Sigmoid", x)) if is_efficient else net.add("Clip", x, *limits)

    x, channels = activate(conv("x", 3, 32, 3, 2)), 32
    for expansion, kernel, width, count, stride in stages:
        for index in range(count):
            wide = expansion * channels
            y = activate(conv(x, channels, wide)) if expansion > 1 else x
            y = activate(conv(y, wide, wide, kernel, 1 if index else stride, wide))
            if is_efficient:
                squeezed = activate(conv(net.add("GlobalAveragePool", y), wide, channels // 4))
                y = net.add("Mul", y, net.add("Sigmoid", conv(squeezed, channels // 4, wide)))
            y = conv(y, wide, width)
            x, channels = net.add("Add", x, y) if index else y, width
    x = net.add("Flatten", net.add("GlobalAveragePool", activate(conv(x, channels, 1280))))
    return net.finish(IMAGE, net.add("Gemm", x, net.weight(1000, 1280), net.weight(1000), transB=1))


def mobilenet_v2() -> onnx.ModelProto:
    return inverted_residuals([(1, 3, 16, 1, 1), (6, 3, 24, 2, 2), (6, 3, 32, 3, 2), (6, 3, 64, 4, 2), (6, 3, 96, 3, 1),
                               (6, 3, 160, 3, 2), (6, 3, 320, 1, 1)], is_efficient=False)


def efficientnet_b0() -> onnx.ModelProto:
    return inverted_residuals([(1, 3, 16, 1, 1), (6, 3, 24, 2, 2), (6, 5, 40, 2, 2), (6, 3, 80, 3, 2), (6, 5, 112, 3, 1),
                               (6, 5, 192, 4, 2), (6, 3, 320, 1, 1)], is_efficient=True)


def lstm() -> onnx.ModelProto:
    net, x = Net(), "x"
    for before in (128, 256):
        x = net.add("LSTM", x, net.weight(1, 1024, before), net.weight(1, 1024, 256), net.weight(1, 2048), hidden_size=256)
        x = net.add("Squeeze", x, net.constant(np.array([1])))
    return net.finish([100, 1, 128], x)


NETWORKS: dict[str, Callable[[], onnx.ModelProto]] = {
    "ResNet-18": resnet18, "MobileNet V2": mobilenet_v2, "EfficientNet-B0": efficientnet_b0, "BERT-base layer": bert_layer,
    "two LSTM layers": lstm}
