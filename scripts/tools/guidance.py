#!/usr/bin/env python3
"""Compares `fuzz` with and without --corpus at equal CPU time, on hard mutants of refgc.

A mutant is hard if the cases or a longer search catch it, and a first batch of blind programs does
not. A hash of its name puts it in the development set or the held-out one. Tune on the first only.
"""
import hashlib
import json
import math
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import mutate
from common import ROOT, command_in, parser_with_build, results_in, run

SCREEN = ("--seed", "0", "--programs", "500")
ADAPTER, SUPPORT = ROOT / "harness/adapters/refgc", ROOT / "harness/adapters/support"
FLAGS = ("-O2", "-w", "-DNDEBUG", "-D_GNU_SOURCE", "-DREFGC_BARRIER_OBJECT",
         "-DREFGC_CHECKS=CHECKS_ABSENT", '-DSC_REFGC_NAME="refgc"', '-DSC_REFGC_VERSION="0"',
         *(f"-I{ROOT / folder}" for folder in
           ("harness", "harness/include", "reference/include", "reference/src")))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def set_of(mutant: mutate.Mutant) -> str:
    return ("development", "held-out")[int(digest(mutant.name), 16) % 2]


def findable_mutants() -> list[mutate.Mutant]:
    """Those of the files that are compiled alone, and that something in sweepcheck has caught."""
    survivors = mutate.read_survivors()
    return [mutant for file in mutate.source_files() if Path(file).match("src/*.c")
            for mutant in mutate.mutants_of(file)
            if mutant.name not in survivors or survivors[mutant.name].reason.endswith(" in fuzz")]


class Workshop:
    """Compiles each source once, and links a worker for one mutant at a time."""

    def __init__(self, build: Path, folder: Path) -> None:
        self.build, self.folder = build, folder
        folder.mkdir(parents=True, exist_ok=True)
        self.headers = digest("".join(path.read_text() for part in ("harness", "reference")
                                      for path in sorted((ROOT / part).rglob("*.h"))))
        self.collector = {file: mutate.release_code(mutate.REFERENCE / file)
                          for file in mutate.source_files()
                          if file.endswith(".c") and mutate.worker_of(file) == "refgc"}
        self.adapter = [path for path in (*ADAPTER.glob("*.c"), *SUPPORT.glob("*.c"))
                        if path.stem not in ("faulty", "switch_pcl")]

    def compiled(self, text: str, home: Path) -> Path:
        """The object file, which is missing if the text does not compile."""
        made = self.folder / f"{digest(self.headers + text)}.o"
        if not made.exists():
            subprocess.run(["cc", f"-I{home}", *FLAGS, "-xc", "-c", "-", "-o", made],
                           input=text, text=True, capture_output=True)
        return made

    def worker(self, mutant: mutate.Mutant) -> Path | None:
        objects = [self.compiled(text, (mutate.REFERENCE / file).parent)
                   for file, text in (self.collector | {mutant.file: mutant.text}).items()]
        if not all(path.exists() for path in objects):
            return None
        objects += [self.compiled(path.read_text(), path.parent) for path in self.adapter]
        run("cc", "-s", "-o", self.folder / "worker", *objects,
            self.build / "lib/libsweepcheck-worker.a", "-lm")
        return self.folder / "worker"


def cpu_of_finished_workers(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def seconds_to_find(build: Path, worker: Path, most_s: float, *arguments: str) -> float:
    """The workers' CPU time up to the first violation; infinite if it takes longer."""
    with tempfile.TemporaryDirectory() as out, subprocess.Popen(
            [command_in(build), "fuzz", "-c", f"{worker}:promote=2", "-j1", "--fail-fast",
             "--no-shrink", "--timeout", "0.5", "--time", "600", "--out", out, *arguments],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as fuzz:
        while fuzz.poll() is None and cpu_of_finished_workers(fuzz.pid) <= most_s:
            time.sleep(0.02)
        fuzz.send_signal(signal.SIGINT)
        if fuzz.wait() == 2:
            return 0  # the worker does not even start
        [search] = results_in(Path(out))["searches"]
    cpu_s: float = search["cpu_s"]
    return cpu_s if search["violations"] and cpu_s <= most_s else math.inf


def hard_mutants(workshop: Workshop) -> list[mutate.Mutant]:
    saved = workshop.folder / "hard.json"
    is_hard: dict[str, bool] = json.loads(saved.read_text()) if saved.exists() else {}
    mutants = findable_mutants()
    for mutant in mutants:
        if mutant.digest in is_hard:
            continue
        home = (mutate.REFERENCE / mutant.file).parent
        made, original = (workshop.compiled(text, home)
                          for text in (mutant.text, workshop.collector[mutant.file]))
        differs = made.exists() and made.read_bytes() != original.read_bytes()
        worker = workshop.worker(mutant) if differs else None
        is_hard[mutant.digest] = bool(
            worker and seconds_to_find(workshop.build, worker, 10, *SCREEN) == math.inf)
        saved.write_text(json.dumps(is_hard))
    return [mutant for mutant in mutants if is_hard[mutant.digest]]


def compare(workshop: Workshop, mutants: list[mutate.Mutant], seeds: int, most_s: float) -> None:
    found: Counter[tuple[bool, ...]] = Counter()
    corpus = workshop.folder / "corpus"
    print("blind guided (seconds to the first violation)")
    for mutant in mutants:
        worker = workshop.worker(mutant)
        assert worker
        for seed in range(seeds):
            shutil.rmtree(corpus, ignore_errors=True)
            # Each mutant has seeds of its own, so that one lucky program cannot decide.
            own = str(int(digest(f"{seed} {mutant.name}"), 16))
            times = [seconds_to_find(workshop.build, worker, most_s, "--seed", own, *guide)
                     for guide in ((), ("--corpus", str(corpus)))]
            found[tuple(seconds < math.inf for seconds in times)] += 1
            print(*(f"{seconds:5.2f}" for seconds in times), mutant.name, flush=True)
    print(f"Of {found.total()} runs of {most_s} s, both found {found[True, True]}, only blind "
          f"{found[True, False]}, and only guided {found[False, True]}.")


def main() -> None:
    parser = parser_with_build(__doc__)
    parser.add_argument("set", choices=("development", "held-out"))
    parser.add_argument("--seconds", type=float, default=2, help="of CPU time for each run (2)")
    parser.add_argument("--seeds", type=int, default=1, help="runs for each mutant (1)")
    parser.add_argument("--work", type=Path, default=ROOT / "build-guidance",
                        help="where the mutants are kept (build-guidance)")
    arguments = parser.parse_args()
    workshop = Workshop(arguments.build, arguments.work.resolve())
    mutants = [mutant for mutant in hard_mutants(workshop) if set_of(mutant) == arguments.set]
    print(f"{len(mutants)} hard mutants in the {arguments.set} set", flush=True)
    compare(workshop, mutants, arguments.seeds, arguments.seconds)


if __name__ == "__main__":
    main()
