#!/usr/bin/python3
"""Writes the Markdown of a published run: a short README.md, and the long tables beside it.

summary.md has what the project's README may quote of the run, which test_published.py checks.
"""
import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Iterator

from common import parser_with_build

sys.path.append(str(Path(__file__).resolve().parents[1]))
from report import (Refusal, audits, estimates, experiments, footprints, markdown,  # noqa: E402
                    outline, performance)
from report.conformance import Conformance  # noqa: E402
from report.defects import HEADINGS  # noqa: E402
from report.document import Block, Heading, Paragraph, Span, Table, Text, count, plain  # noqa: E402
from report.merging import merge  # noqa: E402
from report.overall import overall, pairs, ratio_of  # noqa: E402
from report.results import Results, column, work_name  # noqa: E402
from report.schema import Benchmark  # noqa: E402

RIVAL = "libgc"
WORKLOAD_GROUPS = {"gcbench, binary-trees and churn": ("gcbench", "binary-trees", "churn"),
                   "the applications": ("app-*",), "the held-out applications": ("heldout-*",)}
NOT_IN_SUMMARY = ("refgc-*", "libgc:mode=mprotect")
CONTENTS = {
    "report.html": "All of the run on one page, with plots, for a browser",
    "defects.md": "Each defect, with its trace and the command that repeats it",
    "cases.md": "Every case and search on every collector",
    "benchmarks.md": "The tables of every benchmark and experiment",
    "setup.md": "The commands, the collectors' versions and the machine",
    "summary.md": "The figures that the project's README quotes",
    "faults.md": "The cases that catch each planted fault",
    "thread-faults.md": "The time to find each fault in refgc's threads",
    "mutants.md": "How many mechanical mutants of refgc the cases catch",
    "speed.md": "The speed of sweepcheck itself",
    "results.json": "The run, for programs",
}
ABOUT_RIVAL = (
    f"Speed is stock {RIVAL}'s CPU time over refgc's, with its 95% interval, and peak RSS is "
    f"refgc's over {RIVAL}'s. refgc was tuned on all but the held-out workloads. The last column "
    "is the speed if refgc's pauses were free. The time that is left is the program's own work, "
    "with its allocations, barriers and page faults.")
REMAKING = """\
`scripts/tools/publish` makes this run again. Give a defect's command at the top of a checkout. It
tells the violation, and exits 0 since the defect is known; an extension's script fails."""


def long_pages(results: Results, conformance: Conformance) -> dict[str, list[Block]]:
    audited = audits.Audited.by(results.audits)
    return {
        "cases.md": [*conformance.matrix(), *conformance.search_table()],
        "defects.md": [*(block for name in HEADINGS for block in conformance.defects.section(name)),
                       *audits.unexpected(audited), *audits.section(results.audits, audited)],
        "benchmarks.md": [*performance.section(results), *experiments.section(results)],
        "setup.md": [outline.provenance(results), *outline.setup(results)],
    }


def against_rival(results: Results) -> Iterator[Block]:
    rows: list[list[Text]] = []
    for rival, ours in pairs(results):
        cpu, rss = (ratio_of(rival, ours, measure) for measure in ("cpu_s", "peak_rss_bytes"))
        pauses = column(ours["samples"], "pause_cpu_s")
        if rival["collector"] == RIVAL and cpu and rss and pauses:
            share = sum(pauses) / sum(column(ours["samples"], "cpu_s"))
            rows.append([work_name(ours), performance.ratio(cpu), f"{1 / rss['mean']:.2f}×",
                         f"{share:.0%}", f"{cpu['mean'] / (1 - share):.2f}×"])
    if rows:
        yield Heading(2, f"refgc against {RIVAL}")
        yield Paragraph(ABOUT_RIVAL)
        yield Table(["Workload", "Speed", "Peak RSS", "CPU in pauses", "Speed without them"], rows)


def front_page(results: Results, conformance: Conformance, names: list[str], figures: str) -> str:
    blocks = [*outline.findings(results, conformance), *conformance.overview(),
              *footprints.section(results), *against_rival(results)]
    parts = [markdown.render("Results", blocks, None)]
    if figures:
        parts += ["## Other figures\n",
                  "[The benchmarks' manual](../docs/benchmarks.md) gives their methods.\n", figures]
    links = [f"- [{name}]({name}): {CONTENTS[name]}.\n" for name in names]
    return "\n".join([*parts, "## In this folder\n", "".join(links), REMAKING, ""])


def bold(text: str) -> Span:
    return Span(text, "strong")


def speed(results: Results, title: str, patterns: tuple[str, ...]) -> Iterator[Text]:
    def counts(entry: Benchmark) -> bool:
        return entry["collector"] == RIVAL and any(
            fnmatchcase(entry["workload"], pattern) for pattern in patterns)
    for mean in overall(results, counts):
        cpu, rss = mean["cpu_s"], mean["peak_rss_bytes"]
        yield [f"On {title}, {mean['baseline']} is ", bold(f"{cpu['mean']:.1f} times as fast"),
               f" as stock {RIVAL}, in ", bold(f"{1 / rss['mean']:.2f} times the memory"),
               f". Across {count(len(mean['workloads']), 'workload')}, {RIVAL} takes "
               f"{performance.ratio(cpu)} the CPU time and {performance.ratio(rss)} the peak RSS."]


def quoted(results: Results, conformance: Conformance, figures: str) -> Iterator[Text]:
    if known := conformance.defects.known_by_collector("known"):
        defects = count(sum(map(len, known.values())), "defect")
        yield ["The run shows ", bold(f"{defects} in {count(len(known), 'collector')}"),
               f": {', '.join(known)}."]
    if causes := audits.Audited.by(results.audits).known_by_cause().values():
        extensions = count(len({group[0].get("extension") for group in causes}), "extension")
        yield ["Its audits show ", bold(f"{count(len(causes), 'defect')} in {extensions}"), "."]
    for title, patterns in WORKLOAD_GROUPS.items():
        yield from speed(results, title, patterns)
    for subject, measured in re.findall(r"(?m)^\| (.*) \| ([\d.]+[×%]).*\|$", figures):
        yield [subject.replace("`", "") + ": ", bold(measured), "."]


def summary(results: Results, conformance: Conformance, figures: str) -> list[Block]:
    tables = [Table(list(map(plain, block.header)), [
        list(map(plain, row)) for row in block.rows
        if not any(fnmatchcase(plain(row[0]), pattern) for pattern in NOT_IN_SUMMARY)])
        for block in conformance.overview() if isinstance(block, Table)]
    return [*tables, *map(Paragraph, quoted(results, conformance, figures))]


def write_linked(folder: Path, pages: dict[str, str]) -> None:
    """The report links as if it were one page."""
    homes = {anchor or Heading(2, heading).anchor: name for name, text in pages.items()
             for anchor, heading in re.findall(r'(?m)<a id="([^"]*)">|^## (.*)', text)}
    for name, text in pages.items():
        (folder / name).write_text(
            re.sub(r"\]\(#([^)]*)\)", lambda link: f"]({homes.get(link[1], '')}#{link[1]})", text),
            encoding="utf-8")


def main() -> None:
    parser = parser_with_build(__doc__)
    parser.add_argument("folder", type=Path, help="has the merged results.json, and gets the pages")
    parser.add_argument("--figures", type=Path, metavar="FILE", help="the output of targets.py")
    arguments = parser.parse_args()
    estimates.prefix = arguments.build
    folder, figures = arguments.folder, arguments.figures.read_text() if arguments.figures else ""
    results = merge([folder])
    conformance = Conformance(results)
    contents = {**long_pages(results, conformance),
                "summary.md": summary(results, conformance, figures)}
    pages = {name: markdown.render(CONTENTS[name], blocks, None)
             for name, blocks in contents.items() if blocks}
    for name in contents:
        (folder / name).unlink(missing_ok=True)
    names = [name for name in CONTENTS if name in pages or (folder / name).exists()]
    write_linked(folder, {**pages, "README.md": front_page(results, conformance, names, figures)})


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        sys.exit(str(refusal))
