"""Exports models as firmware, runs their self-tests on QEMU's Cortex-M4, and reports RAM, flash and instructions.

Needs numpy and onnx, and installs Debian's cross compiler and QEMU. From the project's root:
python tests/benchmarks/cortex_m4.py [MODEL...]. Without a model it quantizes two networks of its own.
"""

import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx

from networks import Net

BOARD = Path(__file__).with_suffix("")
COMPILE = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-O2", "-Wall", "-Wextra", "-Werror"]
# With -icount shift=0 an instruction takes a nanosecond, and the timer runs at 25 MHz.
INSTRUCTIONS_PER_TICK = 40


def run(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def small_network(is_separable: bool) -> onnx.ModelProto:
    net = Net()
    x, channels = "x", 3
    for width, stride in ((16, 2), (32, 1), (32, 2), (64, 1), (64, 2)):
        if is_separable and channels > 3:
            x = net.add("Conv", x, net.weight(channels, 1, 3, 3, low=-0.5, high=0.5), pads=[1] * 4, strides=[stride] * 2, group=channels)
            x = net.add("Conv", net.add("Relu", x), net.weight(width, channels, 1, 1, low=-0.4, high=0.4))
        else:
            x = net.add("Conv", x, net.weight(width, channels, 3, 3, low=-0.2, high=0.2), pads=[1] * 4, strides=[stride] * 2)
        x, channels = net.add("Relu", x), width
    return net.finish([1, 3, 48, 48], net.add("Gemm", net.add("Flatten", net.add("GlobalAveragePool", x)), net.weight(channels, 10)))


def own_models(folder: Path) -> Iterator[Path]:
    np.savez(folder / "images.npz", x=np.random.default_rng(0).random((64, 3, 48, 48), np.float32))
    for name in ("plain", "separable"):
        onnx.save(small_network(name == "separable"), folder / "float.onnx")
        target = folder / f"{name}_int8.onnx"
        run("build/graphwright", "quantize", folder / "float.onnx", "--to", "int8", "--all", "--integer-ports", "--data", folder / "images.npz", "-o", target)
        yield target


def multiply_adds(model: Path) -> int:
    graph = onnx.shape_inference.infer_shapes(onnx.load(model)).graph
    shapes = {t.name: list(t.dims) for t in graph.initializer}
    shapes |= {v.name: [d.dim_value for d in v.type.tensor_type.shape.dim] for v in (*graph.input, *graph.value_info, *graph.output)}
    depths = {"Conv": lambda node: math.prod(shapes[node.input[1]][1:]), "Gemm": lambda node: shapes[node.input[0]][-1], "MatMul": lambda node: shapes[node.input[0]][-1]}
    return sum(math.prod(shapes[node.output[0]]) * depths[node.op_type](node) for node in graph.node if node.op_type in depths)


def measure(model: Path, folder: Path) -> bool:
    run("build/graphwright", "reduce", model, "-o", folder / "reduced.onnx")
    run("build/graphwright", "fit", model, "--capacity", "2M", "--self-test", "-o", folder / "net.c")
    arena = int(re.findall(r"NET_ARENA_BYTES (\d+)", (folder / "net.h").read_text())[0])
    run(*COMPILE, "-std=c99", "-pedantic", "-c", folder / "net.c", "-o", folder / "net.o")
    flash, *writable = map(int, run("arm-none-eabi-size", folder / "net.o").splitlines()[1].split()[:3])
    run(*COMPILE, f"-DARENA_BYTES={arena}", "-nostartfiles", "-T", BOARD / "board.ld", BOARD / "board.c", folder / "net_test.c", folder / "net.o", "-lm", "-o", folder / "net.elf")
    wrong, ticks, stack = map(int, run("qemu-system-arm", "-M", "mps2-an386", "-nographic", "-nic", "none", "-semihosting", "-icount", "shift=0", "-kernel", folder / "net.elf").split()[-3:])
    instructions = ticks * INSTRUCTIONS_PER_TICK
    print(f"{model.name}: {wrong} wrong outputs, RAM {arena + sum(writable):,} + {stack} of stack, flash {flash:,}, "
          f"{instructions / 1e6:.2f} M instructions, {instructions / multiply_adds(folder / 'reduced.onnx'):.2f} for each multiply-add")
    return wrong == 0


def main() -> int:
    subprocess.run(["scripts/install-packages", "gcc-arm-none-eabi", "libnewlib-arm-none-eabi", "qemu-system-arm"], check=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return 0 if all([measure(model, folder) for model in map(Path, sys.argv[1:] or own_models(folder))]) else 1


if __name__ == "__main__":
    sys.exit(main())
