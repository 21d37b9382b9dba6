"""Runs clang-tidy on each compiled source, except those that passed before with the same content.

A pass is remembered under a hash of the tool's version, its settings, the compile command and every file that
the source includes. Paths enter relative to the project, so all checkouts share the cache.
"""

import hashlib
import json
import os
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
    return subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=True).stdout


@cache
def digest(path: str) -> bytes:
    return hashlib.sha256((BUILD / path).read_bytes().replace(bytes(ROOT), b"")).digest()


def included_files() -> dict[str, list[str]]:
    """What each object file was compiled from, as Ninja recorded it."""
    blocks = (block.splitlines() for block in output_of("ninja", "-t", "deps").split("\n\n") if block.strip())
    return {lines[0].split(": #deps")[0]: [line.strip() for line in lines[1:]] for lines in blocks}


def stamp_for(command: str, includes: list[str], settings: bytes) -> Path:
    key = hashlib.sha256(settings + command.replace(str(ROOT), "").encode())
    for part in sorted(set(map(digest, includes))):
        key.update(part)
    return CACHE / key.hexdigest()


def passes(source: str, stamp: Path) -> bool:
    # GCC's warnings are the ones that count; Clang reads the same flags differently.
    done = subprocess.run([TIDY, "-p", str(BUILD), "--quiet", "--extra-arg=-w", source],
                          capture_output=True, text=True, check=False)
    if done.returncode == 0:
        stamp.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    settings = output_of(TIDY, "--version").splitlines()[0].encode() + digest("../.clang-tidy")
    includes = included_files()
    stamps: dict[str, Path] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        if not Path(entry["file"]).is_relative_to(BUILD):
            object_file = entry["command"].split(" -o ")[1].split()[0]
            stamps[entry["file"]] = stamp_for(entry["command"], includes[object_file], settings)
    pending = {source: stamp for source, stamp in stamps.items() if not stamp.exists()}
    print(f"clang-tidy: {len(pending)} of {len(stamps)} files need checking", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, pending, pending.values())).count(False)
    print(f"clang-tidy: {failures} files have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
