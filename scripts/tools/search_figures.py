#!/usr/bin/env python3
"""Measures the figures of docs/searching.md."""
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

from common import ANY_VERDICT, command_in, parser_with_build, run, sweepcheck, thread_faults

NOTHING_KNOWN = ("--known-failures", "/dev/null")

# An operation is an allocation and a store. Without gems the heap is smallest, which favours Ruby.
RUBY_VERIFIER = """
holder = Array.new(8)
began = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
3000.times { |i| holder[i % 8] = []; GC.verify_internal_consistency }
puts 3000 / (Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - began)
"""


def search(build: Path, *arguments: object, under: tuple[str, ...] = ()) -> Any:
    return sweepcheck(build, *arguments, statuses=ANY_VERDICT, under=under)["searches"][0]


def lua_bug(build: Path) -> None:
    """Lua 5.4.4's freed metatable: the least --time that finds it, and its shrunk trace."""
    for seed in range(1, 11):
        for seconds in (0.02, 0.05, 0.1, 0.2, 0.5, 1):
            found = search(build, "fuzz", "-c", "lua:mode=incremental", "--seed", seed,
                           "--time", seconds, *NOTHING_KNOWN)["violations"]
            lengths = [bug["operations"] for bug in found if bug.get("slot") == "metatable"]
            if lengths:
                print(f"seed {seed}: within {seconds} s, {max(lengths)} operations")
                break
        else:
            print(f"seed {seed}: not found in 1 s")


def faults(build: Path) -> None:
    """Seconds to the first violation for each of refgc's planted faults that needs one thread."""
    times = []
    names = [line.split()[0] for line in run(command_in(build), "list", "faults").splitlines()]
    names = [name for name in names if name not in thread_faults()]
    print("| Fault | Seconds | Violation |\n|---|--:|---|")
    for name in names:
        entry = search(build, "fuzz", "-c", f"refgc-faulty:fault={name}", "--seed", 1,
                       "--time", 10, "--fail-fast", "--no-shrink")
        if entry["violations"] and entry["first_find_s"] <= 10:  # a hang is known later
            times.append(entry["first_find_s"])
            print(f"| `{name}` | {times[-1]:.3f} | {entry['violations'][0]['kind']} |", flush=True)
        else:
            print(f"| `{name}` | | not found |", flush=True)
    median = statistics.median(times + [float("inf")] * (len(names) - len(times)))
    print(f"\nFound {len(times)} of {len(names)} within 10 s each; the median is {median:.3f} s.")
    print("The generator was written for these faults, so this is no rate for unknown bugs.")


def seconds_to_find(build: Path, collector: str, level: str, most: float) -> str:
    entry = search(build, "fuzz", "-c", collector, "--threads", level, "--seed", 1, "--time", most,
                   "--timeout", 1, "--fail-fast", "--no-shrink")
    return f"{entry['first_find_s']:.3f}" if entry["violations"] else f"over {most}"


def threads(build: Path) -> None:
    """Seconds to the first violation for each thread fault: by the cases, and by two searches."""
    print("| Fault | `run threads` | Preemption | Free running |\n|---|--:|--:|--:|")
    for name in thread_faults():
        collector = f"refgc-faulty:fault={name}"
        began = time.monotonic()
        status = sweepcheck(build, "run", "-c", collector, "threads", "--timeout", 1, "--fail-fast",
                            "--no-shrink", statuses=ANY_VERDICT)["exit_status"]
        by_cases = f"{time.monotonic() - began:.2f}" if status else "missed"
        print(f"| `{name}` | {by_cases} | {seconds_to_find(build, collector, 'preemption', 5)} | "
              f"{seconds_to_find(build, collector, 'free', 60)} |", flush=True)


def told_rate(entries: list[Any], verifier_rate: float) -> str:
    operations, collections, cpu_s = (sum(entry[key] for entry in entries)
                                      for key in ("operations", "collections", "cpu_s"))
    rate = operations / cpu_s
    return (f"{rate:.0f} against {verifier_rate:.0f}: {rate / verifier_rate:.0f}x, with a "
            f"collection every {operations / collections:.1f} operations")


def ruby_rate(build: Path) -> None:
    """Checked operations per CPU second, against Ruby's own verifier after each operation."""
    entries, verifier_rates = [], []
    for seed in range(1, 6):
        verifier_rates.append(float(run("ruby", "--disable-gems", "-e", RUBY_VERIFIER)))
        # Eight batches, in which every theme has its turn.
        entries.append(search(build, "fuzz", "-c", "ruby", "--seed", seed, "--programs", 4096,
                              "--no-shrink"))
        print(f"seed {seed}: {told_rate(entries[-1:], verifier_rates[-1])}", flush=True)
    print(f"in all: {told_rate(entries, statistics.median(verifier_rates))}")


def lua_share(build: Path) -> None:
    """Where the CPU time goes when fuzzing Lua. The binary `lua` is the harness and the adapter."""
    for mode in ("generational", "incremental"):
        with tempfile.TemporaryDirectory() as folder:
            entry = search(build, "fuzz", "-c", f"lua:mode={mode}", "--seed", 1, "--time", 2,
                           "--no-shrink", under=("perf", "record", "-o", f"{folder}/profile"))
            shares = run("perf", "report", "-i", f"{folder}/profile", "--quiet", "--stdio",
                         "--sort", "dso", "--percent-limit", 1)
        print(f"{mode}: {entry['operations'] / entry['cpu_s']:.0f} operations per CPU second")
        print(shares.rstrip())


def exhaust(build: Path) -> None:
    """Every program of up to eight operations on refgc."""
    entry = search(build, "exhaust", "-c", "refgc", "--depth", 8)
    print(f"{entry['programs']} programs in {entry['wall_s']:.1f} s, "
          f"{len(entry['violations'])} violations")


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        part.__name__: part for part in (lua_bug, faults, threads, ruby_rate, lua_share, exhaust)}
    parser = parser_with_build(__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    for name in arguments.parts or parts:
        print(f"\n## {parts[name].__doc__}\n", flush=True)
        parts[name](arguments.build)


if __name__ == "__main__":
    main()
