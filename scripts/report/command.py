"""The command lines of `sweepcheck report` and `sweepcheck compare`."""
import argparse
import importlib.util
import io
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import Callable, Iterator, Sequence

from . import Refusal, comparison, exports, markdown
from .knockout.command import knockout_parser
from .loading import clean, load, results_file
from .merging import check_patterns, make_portable, merge
from .outline import TITLE, outline
from .results import Results

Files = Iterator[tuple[str, str]]  # names and texts; a file with nothing to hold has none


def html_files(results: Results, _: argparse.Namespace) -> Files:
    from . import page
    yield "report.html", page.render(TITLE, outline(results))


def markdown_files(results: Results, arguments: argparse.Namespace) -> Files:
    plots = markdown.Plots()
    yield "report.md", markdown.render(TITLE, outline(results),
                                       None if arguments.no_plots else plots.save)
    yield from plots.files.items()


def merged_files(results: Results, _: argparse.Namespace) -> Files:
    yield "results.json", exports.results_json(results)
    for name, trace in results.traces.items():
        yield name, trace.read_text("utf-8", "replace") or "\n"


FORMATS: dict[str, Callable[[Results, argparse.Namespace], Files]] = {
    "html": html_files,
    "markdown": markdown_files,
    "csv": lambda results, _: exports.csv_files(results),
    "junit": lambda results, _: iter([("junit.xml", exports.junit(results))]),
    "benchmark": lambda results, _: iter([("benchmark.json", exports.benchmark_json(results))]),
    "json": merged_files,
}
ALL = [name for name in FORMATS if name != "json"]


def lack_in(results: Results, name: str) -> str:
    """What a format cannot do without. The others tell of empty results in their own text."""
    if name == "benchmark" and not exports.benchmark_json(results):
        return "no benchmark gave a figure, so there is no benchmark.json"
    if name == "csv" and not (results.judged or results.benchmarks or results.experiments
                              or results.audits):
        return "there is no case, search, benchmark, experiment or audit to write as CSV"
    return ""


def write_whole(path: Path, text: str) -> None:
    """A full disk leaves the earlier file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode(errors="replace"))
        draft.replace(path)
    except OSError as error:
        raise Refusal(f"cannot write {path}: {error.strerror}")
    finally:
        draft.unlink(missing_ok=True)


def report(arguments: argparse.Namespace) -> int:
    asked = arguments.format or ["html"]
    formats = dict.fromkeys(name for each in asked for name in (ALL if each == "all" else [each]))
    out = arguments.out or results_file(arguments.folders[0]).parent
    if "json" in formats and (out / "results.json").exists() \
            and "sources" not in load(out / "results.json"):
        raise Refusal(f"--format json would overwrite the run in {out}; give another --out")
    results = merge(arguments.folders, arguments.planted)
    if not results.errors:  # which would be why a collector is absent
        check_patterns(arguments.planted, results)
    if "json" in formats:
        make_portable(results)
    if "html" in formats and not importlib.util.find_spec("jinja2"):
        raise Refusal(f"cannot make the page: {sys.executable} lacks jinja2 (on Debian: apt "
                      "install python3-jinja2); the other formats do not need it")
    for name in formats:
        for file, text in FORMATS[name](results, arguments):
            if not text:  # an earlier report's would pass for this one's
                (out / file).unlink(missing_ok=True)
                continue
            write_whole(out / file, text)
            if "/" not in file:
                print("Wrote", out / file)
    failures = exports.failures(results) if arguments.check or "benchmark" in asked else []
    for failure in failures:  # benchmark.json has no place for them
        print("FAILED", " ".join(failure.split()),
              file=sys.stdout if arguments.check else sys.stderr)
    if lacks := [lack for name in formats if name in asked and (lack := lack_in(results, name))]:
        raise Refusal("; ".join([*lacks, *results.errors]))
    return 1 if failures and arguments.check else 0


def refuse_if_unfinished(folder: Path, results: Results) -> None:
    if cause := "; ".join(results.errors) or ("" if results.is_complete else "it stopped early"):
        raise Refusal(f"{results_file(folder)}: the run may hide a change, since {cause}")


def compare(arguments: argparse.Namespace) -> int:
    old = merge([arguments.old], arguments.planted)
    new = merge([arguments.new], arguments.planted) if arguments.new else old
    try:
        findings, settings = compare_results(old, new, arguments)
    except Refusal:
        refuse_if_unfinished(arguments.old, old)  # the likely cause
        refuse_if_unfinished(arguments.new or arguments.old, new)
        raise
    for folder, results in ((arguments.old, old), (arguments.new or arguments.old, new)):
        if not (results is new and findings.regressions):
            refuse_if_unfinished(folder, results)
    if settings.pair:
        print("From {} to {}\n".format(*settings.pair))
    print(*comparison.tell(findings), sep="\n")
    return 1 if findings.regressions or arguments.strict and findings.undecided else 0


def compare_results(old: Results, new: Results, arguments: argparse.Namespace
                    ) -> tuple[comparison.Findings, comparison.Settings]:
    check_patterns(arguments.planted, new)
    # In a merged folder, two collectors' samples may come from different runs.
    is_one_run = new is old and sum(each.get("command") == "bench" for each in old.sources) < 2
    settings = comparison.Settings(
        list(dict.fromkeys(arguments.measure or comparison.MEASURES)), arguments.threshold,
        arguments.strict, arguments.collectors or (),
        is_interleaved=is_one_run, drift=arguments.drift)
    for folder, results in ((arguments.old, old), (arguments.new or arguments.old, new)):
        for measure in arguments.measure or ():
            if not any(measure in sample for entry in results.benchmarks.values()
                       for sample in entry["samples"]):
                raise Refusal(f"{results_file(folder)}: no sample has the measure '{measure}'")
    if new is old:
        settings = comparison.choose_pair(old, settings)
    return comparison.compare(old, new, settings), settings


def formats_in(text: str) -> list[str]:
    names = text.split(",")
    if unknown := [name for name in names if name not in (*FORMATS, "all")]:
        raise argparse.ArgumentTypeError(
            f"there is no format '{unknown[0]}'; there are {', '.join(FORMATS)} and all")
    return names


def percentage(text: str) -> float:
    value = float(text.removesuffix("%"))
    if not 0 < value <= 1000:
        raise argparse.ArgumentTypeError(f"'{text}' is not above 0 and at most 1000")
    return value / 100


def percentage_or_zero(text: str) -> float:
    return percentage(text) if float(text.removesuffix("%")) else 0


def add_planted(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--planted", action="append", default=[], metavar="PATTERN",
                        help="the collectors that match have a fault on purpose, and must show a "
                        "violation; repeatable")


def report_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "sweepcheck report", description="Merges runs into a page, or into files for other tools.")
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="a run's --out")
    parser.add_argument("-f", "--format", action="extend", type=formats_in, metavar="NAME[,NAME]",
                        help="html (the default), markdown, csv, junit, benchmark, all of those, "
                        "or json for the merged results")
    parser.add_argument("-o", "--out", type=Path, metavar="DIR",
                        help="where to write (default: the first DIR)")
    parser.add_argument("--no-plots", action="store_true", help="leave plots out of the Markdown")
    parser.add_argument("--check", action="store_true",
                        help="exit 1 if anything failed, or a run stopped early or judged nothing")
    add_planted(parser)
    parser.set_defaults(run=report)
    return parser


def compare_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "sweepcheck compare", description="Lists changed verdicts and significant changes in time "
        "and RSS. Exits 1 on a regression. With one folder, compares two collectors of that run.")
    parser.add_argument("old", type=Path, metavar="OLD", help="a run's --out")
    parser.add_argument("new", type=Path, metavar="NEW", nargs="?", help="a later run's")
    parser.add_argument("--collectors", nargs=2, metavar=("OLD", "NEW"),
                        help="compare these two with each other")
    parser.add_argument("--measure", action="append", metavar="NAME",
                        help="judge this measure; repeatable (default: cpu_s and peak_rss_bytes)")
    parser.add_argument("--threshold", type=percentage, default=comparison.THRESHOLD,
                        metavar="PERCENT", help="the least change that counts (default: 10)")
    parser.add_argument("--drift", type=percentage_or_zero, default=comparison.DRIFT,
                        metavar="PERCENT", help="the standard deviation of the machine's speed "
                        "from one run to another (default: 5)")
    add_planted(parser)
    parser.add_argument("--strict", action="store_true",
                        help="also fail if a case is no longer tested, or a measure is undecided")
    parser.set_defaults(run=compare)
    return parser


def main(words: Sequence[str]) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    parser = {"report": report_parser, "compare": compare_parser,
              "knockout": knockout_parser}[words[0]]()
    arguments = parser.parse_intermixed_args(words[1:])
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except Refusal as refusal:
        message = str(refusal)
    except OSError as error:
        message = f"{error.filename or 'cannot write the output'}: {error.strerror}"
    except Exception:  # Python's own status would be 1, which says "regression"
        message = traceback.format_exc()
    print("sweepcheck:", clean(message), file=sys.stderr)
    return 2
