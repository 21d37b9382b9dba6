"""Trains classifiers of several kinds on one thread, here and in PyTorch in turns, and compares their CPU times.

Needs numpy, onnx and torch. From the project's root: python tests/benchmarks/train_speed.py [PART OF A NAME]
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

PROGRAM = "build/graphwright"
CLASSES, EPOCHS, ROUNDS = 10, 2, 3


class LastStep(nn.Module):
    def __init__(self, layer: nn.RNNBase) -> None:
        super().__init__()
        self.layer = layer
        self.head = nn.Linear(layer.hidden_size * (1 + layer.bidirectional), CLASSES)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.layer(x)[0][:, -1])


class Skipped(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def unit(before: int, after: int, kernel: int, stride: int = 1, groups: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(before, after, kernel, stride, kernel // 2, groups=groups, bias=False), nn.BatchNorm2d(after), nn.ReLU()]


def pooled(layers: list[nn.Module], width: int) -> nn.Module:
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, CLASSES))


def residual_cnn() -> nn.Module:
    layers = unit(3, 32, 3, 2)
    for width in (64, 128, 256):
        layers += [*unit(width // 2, width, 3, 2), Skipped(*unit(width, width, 3), *unit(width, width, 3)[:2]), nn.ReLU()]
    return pooled(layers, 256)


def depthwise_cnn() -> nn.Module:
    layers = unit(3, 16, 3, 2)
    for width in (32, 64, 128):
        for block, before, stride in ((nn.Sequential, width // 2, 2), (Skipped, width, 1)):
            wide = 6 * before
            layers.append(block(*unit(before, wide, 1), *unit(wide, wide, 3, stride, wide), *unit(wide, width, 1)[:2]))
    return pooled(layers, 128)


def transformer() -> nn.Module:
    blocks = [nn.TransformerEncoderLayer(128, 4, 512, 0.0, "gelu", batch_first=True, norm_first=True) for _ in range(3)]
    return nn.Sequential(*blocks, nn.Flatten(), nn.Linear(64 * 128, CLASSES))


# Name: the network, the shape of all its samples, and the batch size.
NETWORKS = {
    "residual CNN": (residual_cnn(), (768, 3, 64, 64), 32),
    "depthwise CNN": (depthwise_cnn(), (512, 3, 64, 64), 32),
    "transformer": (transformer(), (512, 64, 128), 32),
    "LSTM 28 to 128, 28 steps": (LastStep(nn.LSTM(28, 128, batch_first=True)), (6400, 28, 28), 64),
    "LSTM 8 to 32, 100 steps": (LastStep(nn.LSTM(8, 32, batch_first=True)), (6400, 100, 8), 32),
    "2 bidirectional LSTMs 32 to 64, 40 steps":
        (LastStep(nn.LSTM(32, 64, 2, batch_first=True, bidirectional=True)), (3200, 40, 32), 32),
    "GRU 28 to 128, 28 steps": (LastStep(nn.GRU(28, 128, batch_first=True)), (6400, 28, 28), 64),
}


def pytorch_seconds(model: nn.Module, x: Tensor, y: Tensor, batch: int) -> float:
    optimizer = torch.optim.Adam(model.train().to(memory_format=torch.channels_last).parameters(), fused=True)
    start = time.process_time()
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(y)).split(batch):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x[rows]), y[rows]).backward()
            optimizer.step()
    return time.process_time() - start


def own_seconds(folder: Path, batch: int) -> float:
    """With start-up, reading and saving."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([PROGRAM, "train", folder / "model.onnx", "--data", folder / "data.npz", "--batch", str(batch), "--epochs",
                    str(EPOCHS), "--validation", "0", "--threads", "1", "-o", folder / "out.onnx"], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.backends.mha.set_fastpath_enabled(False)  # It serves inference only, and cannot be exported.
    for name, (model, shape, batch) in NETWORKS.items():
        if "".join(sys.argv[1:]) not in name:
            continue
        x, y = torch.randn(shape), torch.randint(CLASSES, shape[:1])
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            torch.onnx.export(model.eval(), (x[:2],), folder / "model.onnx", dynamo=False, opset_version=17, input_names=["x"],
                              dynamic_axes={"x": {0: "batch"}}, do_constant_folding=False)
            np.savez(folder / "data.npz", x=x.numpy(), y=y.numpy())
            ratios = [pytorch_seconds(model, x, y, batch) / own_seconds(folder, batch) for _ in range(ROUNDS)]
        print(f"{name}: {statistics.median(ratios):.2f} times PyTorch's speed ({min(ratios):.2f} to {max(ratios):.2f})", flush=True)


if __name__ == "__main__":
    main()
