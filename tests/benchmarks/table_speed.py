"""Reads a table of 146 MB for training and takes one small epoch, beside pandas reading it and making its dummies.

Needs numpy and pandas, and GNU time. From the project's root: python tests/benchmarks/table_speed.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

PROGRAM = "build/graphwright"
ROWS, COLUMNS, ROUNDS = 905_000, 20, 3


def write_table(path: Path) -> None:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(0, 3, (ROWS, COLUMNS)).round(4), columns=[f"f{index}" for index in range(COLUMNS)])
    table["plan"] = random.choice(["Basic", "Plus", "Pro"], ROWS)
    table["label"] = np.where(table["f0"] > 0, "stays", "leaves")
    table.to_csv(path, index=False)


def measure(*command: str | Path) -> tuple[float, float]:
    """CPU seconds and the peak of resident megabytes."""
    report = subprocess.run(["time", "-f", "%U %S %M", *command], check=True, capture_output=True, text=True).stderr
    user, system, kibibytes = map(float, report.splitlines()[-1].split())
    return user + system, kibibytes * 1024 / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch) / "table.csv"
        write_table(table)
        rounds = [(measure(PROGRAM, "train", "mlp:", "--data", table, "--epochs", "1", "--batch", "1024", "--threads", "1",
                           "-o", table.with_suffix(".onnx")),
                   measure(sys.executable, "-c", "import sys, pandas; pandas.get_dummies(pandas.read_csv(sys.argv[1]))", table))
                  for _ in range(ROUNDS)]
        ours, theirs = map(min, zip(*rounds))
        print(f"{table.stat().st_size / 1e6:.0f} MB: {ours[0]:.1f} s and {ours[1]:.0f} MB, "
              f"{ours[0] / theirs[0]:.2f} and {ours[1] / theirs[1]:.2f} times those of pandas")


if __name__ == "__main__":
    main()
