"""The command line of `sweepcheck knockout`, and its table."""
import argparse
import json
import os
import re
import signal
import sys
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from .. import Refusal
from ..loading import clean
from ..markdown import escape
from . import originals, reasons, sites
from .reasons import Reason
from .sites import Site
from .trials import NO_BUILD, NO_VERDICT, SAME_CODE, Bench, Outcome

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGALRM,
                  signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU)
Calls = dict[str, str | None]  # patterns of names, and the text that is to replace each


class Interrupt(BaseException):
    """Carries a signal past the code that restores the source."""


class Row(NamedTuple):
    site: Site
    outcome: Outcome
    reason: Reason | None

    @property
    def is_open(self) -> bool:
        is_explained = self.reason and self.outcome.name != NO_VERDICT
        return not (self.outcome.is_caught or is_explained)

    @property
    def verdict(self) -> str:
        return clean(f"{self.outcome} (explained: {self.reason.text})"
                     if self.reason and not self.outcome.is_caught else str(self.outcome))


def cells(site: Site) -> tuple[str, str, str]:
    return clean(site.place), site.function, site.call


def line(site: Site, among: list[Site], ending: str = "") -> str:
    widths = [max(map(len, column)) for column in zip(*map(cells, among))]
    return "  ".join([*map(str.ljust, cells(site), widths), ending]).rstrip()


def save(out: Path, rows: list[Row], is_complete: bool) -> None:
    entries = [{"file": str(site.file), "line": site.line, "function": site.function,
                "call": site.call, "outcome": outcome.name, "reason": reason and reason.text,
                **outcome._asdict(), "name": None} for site, outcome, reason in rows]
    (out / "knockouts.json").write_text(json.dumps({
        "tool": "sweepcheck knockout", "format": 1, "complete": is_complete,
        "sites": [{key: value for key, value in each.items() if value} for each in entries],
    }, indent=1) + "\n")
    table = [("Site", "Function", "Call", "Outcome"), *((*cells(row.site), row.verdict)
                                                        for row in rows)]
    lines = [f"| {' | '.join(map(escape, row))} |\n" for row in table]
    lines.insert(1, "|---|---|---|---|\n")
    ending = "" if is_complete else "\nThe run did not finish.\n"
    (out / "knockouts.md").write_text("".join(lines) + ending, "utf-8")


def template_for(site: Site, calls: Calls) -> str | None:
    template = calls.get(site.name) or next(
        text for pattern, text in calls.items() if fnmatchcase(site.name, pattern))
    for number in re.findall(r"\$(\d+)", template or ""):
        if not 1 <= int(number) <= len(site.arguments):
            raise Refusal(f"{site.place}: the call of {site.name} has no argument ${number}")
    return template


def is_named(site: Site, name: str) -> bool:
    return fnmatchcase(site.function, name) or f"/{site.place}".endswith(f"/{name}")


def choose(found: list[Site], calls: Calls, only: list[str]) -> list[Site]:
    for pattern in calls:
        if not any(fnmatchcase(site.name, pattern) for site in found):
            raise Refusal(f"these files have no call of {pattern}")
    for name in only:
        if not any(is_named(site, name) for site in found):
            raise Refusal(f"--only {name} is not the function or the FILE:LINE of any call")
    return [site for site in found if not only or any(is_named(site, name) for name in only)]


def conclude(rows: list[Row], unmatched: list[Reason], out: Path) -> int:
    counts = Counter(row.outcome.name if row.is_open or row.outcome.is_caught else "explained"
                     for row in rows)
    print(f"\n{len(rows)} call{'s' * (len(rows) > 1)}:",
          ", ".join(f"{count} {name}" for name, count in sorted(counts.items())))
    print("The table is in", out / "knockouts.md")
    if all(row.is_open and row.outcome.name in (SAME_CODE, NO_BUILD) for row in rows):
        raise Refusal("no knock-out changed the worker or a library that it is linked with; check "
                      "--build, and name a library that is loaded later with --library")
    if open_rows := [row for row in rows if row.is_open and row.outcome.name != NO_VERDICT]:
        print("\nWiden the adapter to reach these, or say why not in the file for --explained:")
        for row in open_rows:
            print(clean(f"{row.site.file} {row.site.function} {row.site.call} -- REASON"))
    stale = [(reason, "there is no such call") for reason in unmatched] + \
        [(row.reason, "it was caught") for row in rows if row.reason and row.outcome.is_caught]
    for reason, cause in stale:
        print(clean(f"{reason.place}: the entry for {reason.call} in {reason.function} is stale: "
                    f"{cause}"))
    return 1 if stale or any(row.is_open for row in rows) else 0


def knock_out(options: argparse.Namespace) -> int:
    files = list({file.resolve(): file for file in options.files}.values())
    calls: Calls = dict(options.call)
    originals.claim(files)
    sources = {file: originals.read(file) for file in files}
    found = [site for file in files for site in sites.find(file, sources[file], list(calls))]
    chosen = choose(found, calls, options.only)
    templates = {site: template_for(site, calls) for site in chosen}
    listed = reasons.read(options.explained) if options.explained else []
    if options.list:
        print("\n".join(line(site, chosen) for site in chosen))
        return 0
    if not options.collector or not options.build:
        raise Refusal("knockout needs a collector (-c) and the command that builds it (--build)")

    rows: list[Row] = []
    options.out.mkdir(parents=True, exist_ok=True)
    save(options.out, rows, False)
    bench = Bench(options)
    changing = list(dict.fromkeys(site.file for site in chosen))
    bench.check_untouched(changing)
    print(f"The untouched build passes. Calls to knock out: {len(chosen)}\n", flush=True)
    for file in changing:
        own = {site: template for site, template in templates.items() if site.file == file}
        for site, outcome in bench.judge_file(sources[file], own):
            rows.append(Row(site, outcome, next((each for each in listed if each.explains(site)),
                                                None)))
            save(options.out, rows, len(rows) == len(chosen))
            print(line(site, chosen, rows[-1].verdict), flush=True)
    unmatched = [reason for reason in listed if any(map(reason.is_about, files))
                 and any(fnmatchcase(reason.call.partition("#")[0], each) for each in calls)
                 and not any(map(reason.explains, found))]
    return conclude(rows, unmatched, options.out)


def interrupt(number: int, _: object) -> None:
    for each in ENDING_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    raise Interrupt(number)


def knock_out_until_interrupted(options: argparse.Namespace) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    for number in ENDING_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, interrupt)
    try:
        return knock_out(options)
    except Interrupt as interruption:
        number, = interruption.args
        for folder in {file.resolve().parent for file in options.files}:
            originals.restore(folder)  # in case the signal came just as that was about to be done
        print("sweepcheck: interrupted; the source is as it was, but build it again before you "
              "use the worker", file=sys.stderr, flush=True)
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)
        return 2


def calls_in(text: str) -> list[tuple[str, str | None]]:
    names, equals, template = text.partition("=")
    if not re.fullmatch(r"[\w*?]+(,[\w*?]+)*", names):
        raise argparse.ArgumentTypeError(f"'{names}' is not a name, or names with commas between")
    return [(name, template if equals else None) for name in names.split(",")]


def seconds(text: str) -> float:
    if not 0 <= float(text) < 1e6:
        raise ValueError(text)
    return float(text)


def knockout_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "sweepcheck knockout",
        usage="%(prog)s -c COLLECTOR --build COMMAND --call NAME [OPTION...] FILE...",
        description="Takes each barrier call out of your source in turn, builds, and says which "
        "case notices. Exits 1 unless every one is caught or explained.")
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="C or C++ source, changed in place "
        "and then restored")
    add("-c", "--collector", action="append", help="the worker that the build makes, as for run; "
        "repeatable")
    add("--build", metavar="COMMAND", help="a shell command that brings the worker up to date")
    add("--call", action="extend", type=calls_in, required=True, metavar="NAME[,NAME][=TEXT]",
        help="a barrier's function or macro, or a glob; TEXT replaces each call, with $1, $2, ... "
        "for its arguments; repeatable")
    add("--explained", type=Path, metavar="FILE", help="calls that need not be caught, and why")
    add("--list", action="store_true", help="only list the calls")
    add("--only", action="append", default=[], metavar="SITE",
        help="only the calls in this function, or at this FILE:LINE; repeatable")
    add("--cases", action="append", default=[], metavar="PATTERN",
        help="run only these cases; repeatable")
    add("--fuzz", type=seconds, default=2.0, metavar="SECONDS",
        help="how long to fuzz each collector if the cases pass (default: 2; 0 for not at all)")
    add("--library", action="append", default=[], type=Path, metavar="FILE",
        help="code that the worker loads but is not linked with; repeatable")
    add("-o", "--out", type=Path, default=Path("sweepcheck-out/knockout"), metavar="DIR",
        help="where the table and the logs go (default: %(default)s)")
    add("-j", "--jobs", metavar="N", help="as for run")
    for name, value in ("timeout", "SECONDS"), ("memory-limit", "SIZE"), ("known-failures", "FILE"):
        add(f"--{name}", metavar=value, help="as for run")
    parser.set_defaults(run=knock_out_until_interrupted)
    return parser
