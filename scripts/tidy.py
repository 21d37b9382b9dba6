"""Runs clang-tidy on each compiled source, except those that passed before with the same content.

A pass is remembered under a hash of the tool's version, its settings, the compile command and every file that
the source includes. Paths enter relative to the project, so all checkouts share the cache.

Nearly all of clang-tidy's time goes into the standard library's and Qt's headers, so neighbouring sources are
checked together as one translation unit. Sources whose private names collide are checked apart.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

TIDY = "clang-tidy-19"
BATCH_SIZE = 20
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graphwright-tidy"


@dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]
    stamp: Path


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=True).stdout


@cache
def resolved(path: str) -> Path:
    return (BUILD / path).resolve()


@cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).digest()


def included_files() -> dict[str, frozenset[Path]]:
    """What each object file was compiled from, as Ninja recorded it."""
    blocks = (block.splitlines() for block in output_of("ninja", "-t", "deps").split("\n\n") if block.strip())
    return {lines[0].split(": #deps")[0]: frozenset(resolved(line.strip()) for line in lines[1:]) for lines in blocks}


def compiled_sources() -> list[Source]:
    settings = output_of(TIDY, "--version").splitlines()[0].encode() + digest(ROOT / ".clang-tidy")
    includes_by_object = included_files()
    sources: list[Source] = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        if Path(entry["file"]).is_relative_to(BUILD):
            continue
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags = tuple(word for word in words if word.startswith(("-I", "-isystem", "-D", "-std", "-fPIC")))
        includes = includes_by_object[words[words.index("-o") + 1]]
        key = hashlib.sha256(settings + " ".join(flags).replace(str(ROOT), "").encode())
        key.update(b"".join(sorted(set(map(digest, includes)))))
        sources.append(Source(Path(entry["file"]), flags, CACHE / key.hexdigest()))
    return sorted(sources, key=lambda source: source.path)


def tidy(batch: list[Source], *options: str) -> subprocess.CompletedProcess[str]:
    flags = dict.fromkeys(flag for source in batch for flag in source.flags)
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        for index, source in enumerate(batch):
            if source.path.name.endswith("_test.cpp"):
                unit.write(f"#undef main\n#define main main{index}\n")
            unit.write(f'#include "{source.path}"  // NOLINT(bugprone-suspicious-include)\n')
        unit.flush()
        # The compiler's own warnings are GCC's business.
        command = [TIDY, f"--config-file={ROOT / '.clang-tidy'}", "--quiet", *options, unit.name, "--", "-w", *flags]
        return subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)


def files_with_errors(output: str) -> set[Path]:
    return {resolved(path) for path in re.findall(r"^(.+?):\d+:\d+: error:", output, re.MULTILINE)}


def passes(batch: list[Source]) -> bool:
    if len(batch) > 1 and (parsed := tidy(batch, "--checks=-*,readability-redundant-control-flow")).returncode != 0:
        colliding = files_with_errors(parsed.stdout)
        apart = [source for source in batch[1:] if source.path in colliding] or batch[len(batch) // 2:]
        return all([passes([source for source in batch if source not in apart]), passes(apart)])
    done = tidy(batch)
    if done.returncode == 0:
        for source in batch:
            source.stamp.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def batches_of(sources: list[Source]) -> list[list[Source]]:
    batches: list[list[Source]] = []
    for _, group in groupby(sources, key=lambda source: source.path.relative_to(ROOT).parts[0]):
        members = list(group)
        batches += [members[start:start + BATCH_SIZE] for start in range(0, len(members), BATCH_SIZE)]
    return batches


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    sources = compiled_sources()
    pending = [source for source in sources if not source.stamp.exists()]
    print(f"clang-tidy: {len(pending)} of {len(sources)} files need checking", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = all(list(pool.map(passes, batches_of(pending))))
    print("clang-tidy: no findings" if clean else "clang-tidy: see the findings above")
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main())
