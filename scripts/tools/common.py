"""Shared by the Python tools: finding a build, running programs, and reading their results."""
import argparse
import json
import os
import shlex
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Container, Sequence

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
ANY_VERDICT = (0, 1)  # the exit statuses of a sweepcheck that did its work


def parser_with_build(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=lambda text: Path(text).resolve(), default=BUILD,
                        metavar="DIR", help="the build folder (default: build)")
    return parser


def command_in(build: Path) -> Path:
    return build / "bin/sweepcheck"


def run(*command: object, statuses: Container[int] = (0,), **environment: str) -> str:
    """Returns both of its outputs. Any other exit status ends the tool."""
    words = list(map(str, command))
    try:
        done = subprocess.run(words, text=True, errors="replace", stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, env=os.environ | environment)
    except OSError as error:
        sys.exit(f"cannot run {words[0]}: {error.strerror}")
    if done.returncode not in statuses:
        sys.exit(f"{shlex.join(words)} exited with {done.returncode}:\n{done.stdout}")
    return done.stdout


def results_in(folder: Path) -> Any:
    return json.loads((folder / "results.json").read_text())


def sweepcheck(build: Path, *arguments: object, out: Path | None = None,
               statuses: Container[int] = (0,), under: Sequence[str] = ()) -> Any:
    """Returns the results of a command, which are kept only if `out` names a folder."""
    with tempfile.TemporaryDirectory() as scratch:
        out = out or Path(scratch)
        run(*under, command_in(build), *arguments, "--out", out, statuses=statuses)
        return results_in(out)


def thread_faults() -> list[str]:
    """The planted faults that need more than one thread."""
    records, = (Path(__file__).resolve().parents[2] / "reference/faults").glob("*-threads.faults")
    return re.findall(r"^fault (\S+)$", records.read_text(), re.M)
