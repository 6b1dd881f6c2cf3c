#!/usr/bin/env python3
"""Checks that the harness's dependencies run one way.

A file depends on each file that it includes, and on each one whose functions or data its object
file refers to. Exits 1 if a rule is broken, and 2 if the build cannot be read.
"""
import argparse
import graphlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# The folders of harness/, with their subfolders. Each may use only those before it.
ADAPTER, AUDITOR = "adapters/NAME", "audit/NAME"
LAYERS = [
    "include", "base", "audit", "trace", "model", "engine", "sources", "workloads", "worker",
    "supervisor/system", "supervisor/process", "supervisor/output", "supervisor/doctor",
    "supervisor/triage", "supervisor/trials", "supervisor/bench", "supervisor/audit",
    "supervisor/commands", "adapters/support", ADAPTER, "audit/support", AUDITOR,
    "starter", "tests",
]
# Earlier folders that these may not use either.
BARRED = {
    "workloads": ("model", "engine", "sources"),  # a benchmark carries no model
    "supervisor": ("engine", "sources", "worker"),  # it never starts a collector
}

HARNESS = Path("harness")
REFERENCE = Path("reference")
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*("[^"\n]+"|<[^>\n]+>)', re.MULTILINE)


class Use(NamedTuple):
    """One dependency. All paths here are relative to the top of the source tree."""
    user: Path
    used: Path
    how: str

    def __str__(self) -> str:
        return f"{self.user} {self.how} ({self.used})"


class Unit(NamedTuple):
    """One compilation of a source file."""
    source: Path
    output: Path
    target: str
    native_header: Path | None


# ---- The rules ----

def folder_of(file: Path) -> str:
    """A file's folder as LAYERS names it, but with an adapter's own name."""
    parts = file.relative_to(HARNESS).parent.parts or (".",)
    return "/".join(parts[:2] if parts[0] in ("supervisor", "adapters", "audit") else parts[:1])


def layer_of(file: Path) -> int | None:
    folder = folder_of(file)
    if folder in LAYERS:
        return LAYERS.index(folder)
    general = folder.rpartition("/")[0] + "/NAME"
    return LAYERS.index(general) if general in LAYERS else None


def objection_to(use: Use) -> str | None:
    if use.user.is_relative_to(REFERENCE):
        return "reference/ may use nothing from harness/"
    user, used = folder_of(use.user), folder_of(use.used)
    user_layer, used_layer = layer_of(use.user), layer_of(use.used)
    if user == used or user_layer is None or used_layer is None:
        return None  # an unknown folder is reported by itself
    if user_layer == used_layer:
        return "one adapter may not use another"
    if user_layer < used_layer:
        return f"{user} may not use {used}, which comes after it"
    if used in BARRED.get(user.split("/")[0], ()):
        return f"{user} may not use {used}"
    return None


def cycles_in_adapters(uses: list[Use]) -> Iterator[list[Use]]:
    """Takes out one dependency of each cycle that it finds, until none is left."""
    graph: dict[Path, dict[Path, Use]] = defaultdict(dict)
    for use in uses:
        if (use.user.is_relative_to(HARNESS / "adapters") and use.user != use.used
                and folder_of(use.user) == folder_of(use.used)):
            graph[use.user].setdefault(use.used, use)
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            files = error.args[1][::-1]
            yield [graph[user][used] for user, used in zip(files, files[1:])]
            del graph[files[0]][files[1]]


# ---- Includes ----

def c_files(root: Path, folder: Path) -> list[Path]:
    return sorted(file.relative_to(root) for file in (root / folder).rglob("*.[ch]"))


def code_of(file: Path) -> str:
    return COMMENT.sub("", file.read_text(errors="replace"))


def includes(root: Path) -> Iterator[Use]:
    for file in c_files(root, HARNESS) + c_files(root, REFERENCE):
        for name in INCLUDE.findall((root / file).read_text(errors="replace")):
            folders = [file.parent] if name.startswith('"') else []
            paths = (Path(os.path.normpath(folder / name[1:-1]))
                     for folder in [*folders, HARNESS, HARNESS / "include", Path()])
            found = next((path for path in paths if (root / path).is_file()), None)
            if found and found.is_relative_to(HARNESS):
                yield Use(file, found, f"includes {name}")


# ---- Calls and references to data ----

def read_units(root: Path, build: Path) -> Iterator[Unit]:
    def in_tree(path: Path) -> Path:
        return Path(os.path.relpath(path.resolve(), root))

    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = Path(entry["directory"], words[words.index("-o") + 1])
        target = next((part for part in output.parts[::-1] if part.endswith(".dir")), "")
        header = next((in_tree(Path(word.partition("=")[2].strip('"'))) for word in words
                       if word.startswith("-DSC_NATIVE_HEADER=")), None)
        source = Path(entry["directory"], entry["file"]).resolve()
        # The build writes a file for each variant of a native workload.
        file = header if source.is_relative_to(build) else in_tree(source)
        if file and (file.is_relative_to(HARNESS) or file.is_relative_to(REFERENCE)):
            yield Unit(file, output, target, header)


def built_units(root: Path, build: Path) -> list[Unit]:
    """A file that is not built would pass unseen. Only tests, which may use anything, can be."""
    units = list(read_units(root, build))
    built = [unit for unit in units if unit.output.exists()]
    for source in sorted({unit.source for unit in units} - {unit.source for unit in built}):
        if source.is_relative_to(HARNESS) and folder_of(source) != "tests":
            raise FileNotFoundError(f"{source} has not been compiled; build {build} first")
    return built


def symbols(units: list[Unit]) -> Iterator[tuple[Unit, str, bool]]:
    """Each global symbol of each unit, and whether the unit defines it."""
    by_output = {str(unit.output): unit for unit in units}
    listing = subprocess.run(["nm", "-A", "-P", "-g", *by_output], check=True, text=True,
                             stdout=subprocess.PIPE).stdout
    for line in listing.splitlines():
        output, _, symbol = line.rpartition(": ")
        name, kind = symbol.split()[:2]
        yield by_output[output], name, kind not in "Uvw"


def references(root: Path, build: Path) -> Iterator[Use]:
    public = {name for header in c_files(root, HARNESS / "include/sweepcheck")
              for name in re.findall(r"\b(sc_\w+)\s*\(", code_of(root / header))}
    definers: dict[str, list[Unit]] = defaultdict(list)
    wanted = []
    for unit, name, is_defined in symbols(built_units(root, build)):
        if is_defined:
            definers[name].append(unit)
        elif name not in public or unit.source.is_relative_to(REFERENCE):
            wanted.append((unit, name))

    for unit, name in wanted:
        # Several programs may define one name. The linker takes the program's own definition.
        candidates = [other for other in definers[name] if other.target == unit.target]
        # Nothing links with an audit's library, which defines `free` and the like.
        linkable = [other for other in definers[name] if not other.target.startswith("audit-")]
        files = [other.source for other in candidates or linkable]
        if not files or not all(file.is_relative_to(HARNESS) for file in files):
            continue
        uses = [Use(user_of(unit, file), file, f"refers to {name}") for file in files]
        yield next((use for use in uses if not objection_to(use)), uses[0])


def user_of(unit: Unit, used: Path) -> Path:
    """A native workload has its adapter's header compiled into it, which may use that adapter."""
    header = unit.native_header
    if (header and unit.source.is_relative_to(HARNESS / "workloads")
            and used.is_relative_to(header.parent)):
        return header
    return unit.source


# ---- The check ----

def source_tree_of(build: Path) -> Path:
    cache = build / "CMakeCache.txt"
    found = re.search(r"^CMAKE_HOME_DIRECTORY:INTERNAL=(.+)$", cache.read_text(), re.MULTILINE)
    if not found:
        raise FileNotFoundError(f"{cache} names no source tree")
    return Path(found[1]).resolve()


def breaches(root: Path, build: Path) -> Iterator[str]:
    for file in c_files(root, HARNESS):
        if layer_of(file) is None:
            yield f"{file} is in a folder that has no layer: add it to LAYERS in layers.py"
    uses = sorted({*includes(root), *references(root, build)})
    for use in uses:
        if objection := objection_to(use):
            yield f"{use}: {objection}"
    for cycle in cycles_in_adapters(uses):
        steps = "".join(f"\n    {use}" for use in cycle)
        yield f"the files of {folder_of(cycle[0].user)} form a cycle:{steps}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, metavar="BUILD_DIR", help="a finished build")
    build = parser.parse_args().build.resolve()
    try:
        found = list(breaches(source_tree_of(build), build))
    except (OSError, json.JSONDecodeError, subprocess.CalledProcessError) as error:
        print(f"layers.py: {error}", file=sys.stderr)
        return 2
    for breach in found:
        print(breach)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
