#!/usr/bin/python3
"""Writes the Markdown of a published run: a short README.md, and the long tables beside it.

The plots need matplotlib, and Debian's is seen only by /usr/bin/python3.
"""
import argparse
import sys
from pathlib import Path
from typing import Iterator

from common import parser_with_build

sys.path.append(str(Path(__file__).resolve().parents[1]))
from report import (Refusal, estimates, experiments, markdown, outline,  # noqa: E402
                    performance)
from report.conformance import HEADINGS, Conformance  # noqa: E402
from report.document import Block, Facts, Heading, Paragraph, Table, Text, code  # noqa: E402
from report.merging import merge  # noqa: E402
from report.results import Results, work_name  # noqa: E402

PLANTED = "refgc-faulty:*"
HEADLINE_WORKLOADS, HEADLINE_RIVAL = ("gcbench", "binary-trees", "churn"), "libgc"
CONTENTS = {
    "cases.md": "Every case and search on every collector",
    "defects.md": "The report and trace of each violation",
    "benchmarks.md": "Every benchmark and experiment, with plots",
    "setup.md": "The machine, the collectors' versions and the commands",
    "fault-reports.md": "The shortest report of each fault planted in refgc",
    "faults.md": "The cases that catch each planted fault",
    "thread-faults.md": "The time to find each fault in refgc's threads",
    "speed.md": "The speed of sweepcheck itself",
    "results.json": "The whole run, for programs",
}
REMAKING = f"""\
`scripts/tools/publish` makes this run again, and `sweepcheck report results --planted '{PLANTED}'`
makes one HTML page of it. Run a report's `repeat with` command from this folder. Traces over 64 KiB
are left out: running the case again gives one."""


def long_pages(results: Results, conformance: Conformance) -> dict[str, list[Block]]:
    keys = outline.keys_of(results)
    return {
        "cases.md": [*conformance.matrix(), *conformance.search_table()],
        "defects.md": [block for verdict in HEADINGS for block in conformance.violations(verdict)],
        "benchmarks.md": [*performance.section(results, keys), *experiments.section(results, keys)],
        "setup.md": list(outline.setup(results)),
        "fault-reports.md": list(conformance.faults()),
    }


def provenance(results: Results, commit: str) -> Iterator[Block]:
    machines = "; ".join(
        "{cpu} ({cores} cores, {memory}) with {system}".format_map(facts)
        for facts, _ in outline.machines(results))
    yield Paragraph([f"{outline.runs_of(results)}, at commit ", code(commit), f", on {machines}."])


def headline_ratios(results: Results) -> Iterator[Block]:
    """Of the largest size at which each workload ran."""
    rows: dict[str, list[Text]] = {}
    for entry in sorted(results.benchmarks.values(), key=lambda each: each.get("size", 0)):
        if entry["collector"] == HEADLINE_RIVAL and (ratios := entry.get("ratios")):
            rows[entry["workload"]] = [
                code(work_name(entry)), f"{HEADLINE_RIVAL} over {ratios['baseline']}",
                performance.ratio(ratios["cpu_s"]), performance.ratio(ratios["peak_rss_bytes"])]
    if chosen := [rows[name] for name in HEADLINE_WORKLOADS if name in rows]:
        yield Heading(2, "Benchmarks")
        yield Paragraph("Each ratio is the geometric mean of runs made side by side, with its 95% "
                        "interval.")
        yield Table(["Workload", "Ratio", "CPU time", "Peak RSS"], chosen, "llr")


def front_page(results: Results, conformance: Conformance, arguments: argparse.Namespace) -> str:
    blocks = [*(Paragraph(text, is_warning=True) for text in outline.warnings(results)),
              *provenance(results, arguments.commit),
              Facts(list(outline.headline(results, conformance))),
              *conformance.overview(), *headline_ratios(results)]
    parts = [markdown.render("Results", blocks, None)]
    if arguments.figures:
        parts += ["[The benchmarks' manual](../docs/benchmarks.md) gives the methods of these:\n",
                  arguments.figures.read_text()]
    links = [f"- [{name}]({name}): {contents}.\n" for name, contents in CONTENTS.items()
             if (arguments.folder / name).exists()]
    return "\n".join([*parts, "## In this folder\n", "".join(links), REMAKING, ""])


def write(path: Path, text: str) -> None:
    """The report links to its violations as if it were one page."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(text.replace("](#violation-", "](defects.md#violation-"), encoding="utf-8")


def main() -> None:
    parser = parser_with_build(__doc__)
    parser.add_argument("folder", type=Path, help="has the merged results.json, and gets the pages")
    parser.add_argument("--commit", required=True, help="the commit that was measured")
    parser.add_argument("--figures", type=Path, metavar="FILE", help="the output of targets.py")
    parser.add_argument("--no-plots", action="store_true")
    arguments = parser.parse_args()
    estimates.prefix = arguments.build
    results = merge([arguments.folder], [PLANTED])
    conformance, plots = Conformance(results), markdown.Plots()
    for name, blocks in long_pages(results, conformance).items():
        (arguments.folder / name).unlink(missing_ok=True)
        if blocks:
            write(arguments.folder / name, markdown.render(
                CONTENTS[name], blocks, None if arguments.no_plots else plots.save))
    for name, svg in plots.files.items():
        write(arguments.folder / name, svg)
    write(arguments.folder / "README.md", front_page(results, conformance, arguments))


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        sys.exit(str(refusal))
