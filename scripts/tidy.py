"""Runs clang-tidy on each batch of sources, except those that passed before with the same content.

Nearly all of its time goes into the standard library's and Qt's headers, so it takes the batches that the build
compiles. A pass is remembered under a hash of the tool's version, its settings, the flags and every file that the
batch includes. Paths enter relative to the project, so all checkouts share the cache.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graphwright-tidy"


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=BUILD, stdout=subprocess.PIPE, text=True, check=True).stdout


@cache
def digest(path: str) -> bytes:
    return hashlib.sha256((BUILD / path).read_bytes().replace(bytes(ROOT), b"")).digest()


def own_units() -> dict[str, list[str]]:
    """The command for each batch, and for each source that is in none. Qt's generated code is left out."""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {entry["file"]: shlex.split(entry["command"].replace("-isystem ", "-isystem")) for entry in entries
            if "Unity" in Path(entry["file"]).parts or not Path(entry["file"]).is_relative_to(BUILD)}


def passes(unit: str, command: list[str], settings: bytes) -> bool:
    flags = [word for word in command if word.startswith(("-I", "-isystem", "-D", "-std", "-fPIC"))]
    included = shlex.split(output_of(command[0], "-M", *flags, unit).replace("\\\n", ""))[1:]
    key = hashlib.sha256(settings + " ".join(flags).replace(str(ROOT), "").encode())
    key.update(b"".join(sorted(set(map(digest, included)))))
    stamp = CACHE / key.hexdigest()
    if stamp.exists():
        return True
    # The compiler's own warnings are GCC's business.
    done = subprocess.run([TIDY, f"--config-file={ROOT / '.clang-tidy'}", "--quiet", unit, "--", "-w", *flags],
                          cwd=BUILD, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        stamp.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    settings = output_of(TIDY, "--version").splitlines()[0].encode() + digest(str(ROOT / ".clang-tidy"))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = all(list(pool.map(lambda unit: passes(*unit, settings), own_units().items())))
    print("clang-tidy: no findings" if clean else "clang-tidy: see the findings above")
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main())
