"""Checks that includes point one way: to earlier layers of the list below, and never from core to Qt."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORE = re.findall(r"(?:graphwright_library|add_subdirectory)\((\w+)", (ROOT / "core/CMakeLists.txt").read_text())
UI = ["common", "graph", "memory", "schedule", "train", "shell"]
LAYERS = [f"core/{name}" for name in CORE] + [f"ui/{name}" for name in UI] + ["app", "tests"]


def layer_of(path: str) -> int:
    return next(index for index, layer in enumerate(LAYERS) if path.startswith(layer + "/"))


def wrong_includes(path: str) -> list[str]:
    text = (ROOT / path).read_text()
    upward = [name for name in re.findall(r'#include "(.+/.+\.h)"', text) if layer_of(name) > layer_of(path)]
    return upward + (re.findall(r"#include <(Q\w+)>", text) if path.startswith("core/") else [])


def main() -> int:
    sources = [str(path.relative_to(ROOT)) for layer in LAYERS for path in (ROOT / layer).rglob("*")
               if path.suffix in (".h", ".cpp")]
    findings = [f"{path} must not include {name}" for path in sources for name in wrong_includes(path)]
    print("\n".join(findings) or "layers: no findings")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
