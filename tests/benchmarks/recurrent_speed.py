"""Trains recurrent classifiers on one thread, here and in PyTorch in turns, and compares their CPU times.

Needs numpy, onnx and torch. From the project's root: python tests/benchmarks/recurrent_speed.py
"""

import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

PROGRAM = "build/graphwright"
SAMPLES, CLASSES, EPOCHS, ROUNDS = 6400, 10, 2, 5
# Name: the layer, its steps and the batch size.
LAYERS = {
    "LSTM 28 to 128, 28 steps": (nn.LSTM(28, 128, batch_first=True), 28, 64),
    "LSTM 8 to 32, 100 steps": (nn.LSTM(8, 32, batch_first=True), 100, 32),
    "2 bidirectional LSTMs 32 to 64, 40 steps": (nn.LSTM(32, 64, 2, batch_first=True, bidirectional=True), 40, 32),
    "GRU 28 to 128, 28 steps": (nn.GRU(28, 128, batch_first=True), 28, 64),
}


class Classifier(nn.Module):
    def __init__(self, layer: nn.RNNBase) -> None:
        super().__init__()
        self.layer = layer
        self.head = nn.Linear(layer.hidden_size * (1 + layer.bidirectional), CLASSES)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.layer(x)[0][:, -1])


def pytorch_seconds(model: nn.Module, x: Tensor, y: Tensor, batch: int) -> float:
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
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
    for name, (layer, steps, batch) in LAYERS.items():
        model, x, y = Classifier(layer), torch.randn(SAMPLES, steps, layer.input_size), torch.randint(CLASSES, (SAMPLES,))
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            torch.onnx.export(model, (x[:1],), folder / "model.onnx", dynamo=False, opset_version=17, input_names=["x"],
                              dynamic_axes={"x": {0: "batch"}})
            np.savez(folder / "data.npz", x=x.numpy(), y=y.numpy())
            ratios = [pytorch_seconds(model, x, y, batch) / own_seconds(folder, batch) for _ in range(ROUNDS)]
        print(f"{name}: {statistics.median(ratios):.2f} times PyTorch's speed ({min(ratios):.2f} to {max(ratios):.2f})", flush=True)


if __name__ == "__main__":
    main()
