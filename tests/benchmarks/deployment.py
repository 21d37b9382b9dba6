"""Quantizes and tiles MobileNet V2 at 224, and calibrates it beside ONNX Runtime's quantizer.

Needs numpy, onnx and onnxruntime. From the project's root: python tests/benchmarks/deployment.py
"""

import json
import re
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from networks import IMAGE, mobilenet_v2

IMAGES = 100


class Images(quantization.CalibrationDataReader):
    def __init__(self, images: np.ndarray) -> None:
        self.remaining = ({"x": image[None]} for image in images)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.remaining, None)


def run(*command: object) -> tuple[str, float]:
    """What it printed, and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output(list(map(str, command)), text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def their_calibration(model: Path, images: np.ndarray, method: quantization.CalibrationMethod) -> float:
    start = time.perf_counter()
    calibrator = quantization.create_calibrator(model, augmented_model_path=model.with_name("augmented.onnx"), calibrate_method=method)
    calibrator.collect_data(Images(images))
    calibrator.compute_data()
    return time.perf_counter() - start


def quantizing(model: Path) -> None:
    data = model.with_name("images.npz")
    images = np.random.default_rng(0).random((IMAGES, *IMAGE[1:]), np.float32)
    np.savez(data, x=images)
    output, seconds = run("build/graphwright", "quantize", model, "--to", "int8", "--data", data, "-o", model.with_name("int8.onnx"))
    print(f"quantize with {IMAGES} images: {seconds:.1f} CPU s; {output.splitlines()[0]}")
    count, own = run("build/bin/calibration_speed", model, data)[0].split()
    for method in (quantization.CalibrationMethod.MinMax, quantization.CalibrationMethod.Percentile):
        theirs = their_calibration(model, images[:int(count)], method)
        print(f"calibrating on {count}: {float(own):.2f} s, {float(own) / theirs:.2f} of ONNX Runtime's {method.name} ({theirs:.2f} s)")


def fitting(model: Path) -> None:
    plan = model.with_name("plan.json")
    run("build/graphwright", "memory", model, "--no-run", "-o", plan)
    arena = json.loads(plan.read_text())["arena_bytes"]
    for divisor in (2, 3, 4):
        output, seconds = run("build/graphwright", "fit", model, "--capacity", arena // divisor, "-o", model.with_name("fitted.onnx"))
        figures = "; ".join(re.findall(r"^(?:arena|work) +(.*)", output, re.MULTILINE))
        print(f"fit to 1/{divisor} of {arena:,} bytes: {seconds:.1f} CPU s with verifying; {figures}")


def main() -> None:
    subprocess.run(["cmake", "--build", "build", "--target", "graphwright", "calibration_speed"], check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "mobilenet.onnx"
        onnx.save(onnx.shape_inference.infer_shapes(mobilenet_v2()), model)
        quantizing(model)
        fitting(model)


if __name__ == "__main__":
    main()
