#!/usr/bin/env python3
"""Runs clang-tidy once on each C file of the project that a build compiles.

Usage: tidy.py BUILD [--deep]
The analyzer follows a ninth of its usual number of paths, unless --deep is given.
"""
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FILES_PER_RUN = 8
SHALLOW = [f"--extra-arg={word}"
           for word in ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=25000")]


def main(build: Path, options: list[str]) -> int:
    # A file that several targets compile would otherwise be checked once for each.
    commands = {entry["file"]: entry
                for entry in json.loads((build / "compile_commands.json").read_text())
                if entry["file"].endswith(".c") and build not in Path(entry["file"]).parents}
    files = sorted(commands)
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))

        def check(first: int) -> bool:
            done = subprocess.run(
                ["clang-tidy", "--quiet", "-p", database, *options,
                 *files[first:first + FILES_PER_RUN]],
                capture_output=True, text=True)
            if done.returncode:
                print(done.stdout or done.stderr, flush=True)
            return done.returncode == 0

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return 0 if all(list(pool.map(check, range(0, len(files), FILES_PER_RUN)))) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), [] if sys.argv[2:] == ["--deep"] else SHALLOW))
