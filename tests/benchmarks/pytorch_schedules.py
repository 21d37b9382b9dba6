"""Compares seeded compositions of PyTorch's schedulers, their exported code and its resuming with PyTorch itself.

Needs torch. From the project's root: python tests/benchmarks/pytorch_schedules.py
"""

import copy
import math
import random
import runpy
import subprocess
import tempfile
import warnings
from pathlib import Path

import torch
from torch.optim import lr_scheduler

PROGRAM = "build/graphwright"
STEPS, RESUMED_AT, CASES = 30, 13, 400


def single_call(draw: random.Random) -> str:
    length = draw.randint(1, 12)
    return draw.choice([
        f"StepLR(opt, {length}, 0.5)", f"MultiStepLR(opt, [{length}, 14], gamma=0.3)",
        f"ConstantLR(opt, 0.25, {length - 1})", f"LinearLR(opt, 0.2, total_iters={length})", "ExponentialLR(opt, 0.9)",
        f"PolynomialLR(opt, {length + 20}, 2.0)", f"CosineAnnealingLR(opt, {length + STEPS}, {draw.choice([0, 0.002])})",
        f"CosineAnnealingWarmRestarts(opt, {length}, 2)", f"CyclicLR(opt, 0.01, 0.3, {length})",
        f"OneCycleLR(opt, {draw.choice([0.5, 0.2])}, {STEPS + length}, three_phase={draw.random() < 0.5})"])


def any_call(draw: random.Random) -> str:
    count = draw.randint(1, 3)
    parts = ", ".join(single_call(draw) for _ in range(count))
    milestones = sorted(draw.sample(range(1, 25), count - 1))
    return parts if count == 1 else draw.choice([f"SequentialLR(opt, [{parts}], {milestones})", f"ChainedScheduler([{parts}])"])


def optimizer(rate: float) -> torch.optim.Optimizer:
    return torch.optim.SGD([torch.zeros(1)], rate, momentum=0.9)


def rates_of(scheduler: lr_scheduler.LRScheduler, steps: int) -> list[float]:
    rates = []
    for _ in range(steps):
        rates.append(scheduler.optimizer.param_groups[0]["lr"])
        scheduler.step()
    return rates


def faults_of(call: str, folder: Path) -> list[str]:
    expected = rates_of(eval(call, {**vars(lr_scheduler), "opt": optimizer(0.1)}), STEPS)
    (folder / "call.py").write_text(call + "  # lr=0.1")
    command = [PROGRAM, "schedule", folder / "call.py", "--steps", str(STEPS)]
    rows = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[1:]
    subprocess.run([*command, "--to", "pytorch", "-o", folder / "out.py"], check=True, capture_output=True)
    make = runpy.run_path(str(folder / "out.py"))["make_scheduler"]
    found = {"values": [float(row.split(",")[2]) for row in rows], "export": rates_of(make(optimizer(0.7)), STEPS)}
    for is_optimizer_first in (True, False):
        before, later = make(optimizer(0.7)), optimizer(0.7)
        start = rates_of(before, RESUMED_AT)
        if is_optimizer_first:
            later.load_state_dict(copy.deepcopy(before.optimizer.state_dict()))
        after = make(later)
        after.load_state_dict(before.state_dict())
        if not is_optimizer_first:
            later.load_state_dict(before.optimizer.state_dict())
        found[f"resuming {is_optimizer_first=}"] = start + rates_of(after, STEPS - RESUMED_AT)
    return [name for name, rates in found.items()
            if not all(math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-15) for a, b in zip(expected, rates, strict=True))]


def main() -> None:
    warnings.simplefilter("ignore")
    draw, wrong = random.Random(0), 0
    with tempfile.TemporaryDirectory() as scratch:
        for call in (any_call(draw) for _ in range(CASES)):
            if faults := faults_of(call, Path(scratch)):
                wrong += 1
                print(call, faults)
    print(f"{CASES - wrong} of {CASES} agree")


if __name__ == "__main__":
    main()
