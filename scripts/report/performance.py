"""The section on benchmarks: one table across workloads, and the rest in folds."""
import re
from typing import Iterable, Iterator, Sequence

from .document import (MISSING, Axis, Bar, Bars, Block, Curve, Facts, Fold, Heading, Key, Keys,
                       Panel, Paragraph, Point, Span, Table, Text, code, count, family_of, keys_for)
from .estimates import estimate_of, measured
from .overall import baseline_of, is_paired, overall, pairs, ratio_of
from .plots import figure, multiples, points_of, series_keys
from .results import Results, benchmark_outcome, column, grouped, way_of, work_name
from .schema import COMPARED, Benchmark, Compared, Estimate, HeapCurve, HeapPoint, Overall
from .units import MIB, TITLES, decimals_for, label_of, number, scaled, unit_of, with_interval
from .verdicts import joined, some_of

Works = dict[str, list[Benchmark]]
Cells = dict[str, Text]

MOST_MARKS = 20
MOST_LISTED = 10  # workloads that are not folded away
HEADLINE_MEASURES: tuple[Compared, ...] = ("cpu_s", "peak_rss_bytes")
# Each is a table of medians.
DETAILS = (
    ("user_s", "system_s", "children_cpu_s", "startup_cpu_s", "final_rss_bytes",
     "children_peak_rss_bytes", "peak_live_bytes", "startup_rss_bytes", "warm_up_peak_rss_bytes"),
    ("minors", "majors", "pauses", "pause_total_s", "pause_p50_s", "pause_p90_s", "pause_p99_s",
     "pause_max_s", "safepoint_total_s", "safepoint_p50_s", "safepoint_p99_s", "safepoint_max_s"),
    ("minor_s", "idle_rss_bytes", "collected_rss_bytes", "young_float_p50_bytes",
     "young_float_max_bytes", "young_unreclaimed", "old_float_p50_bytes", "old_float_max_bytes",
     "old_unreclaimed"),
)
RATIOS = {"cpu_s": "CPU", "wall_s": "Wall", "peak_rss_bytes": "RSS"}
INSTRUCTIONS = {"total": "Instructions", "per_store": "Instructions per store",
                "per_raw_store": "Instructions per raw store"}
INTERVALS = "Bars are means; lines are 95% intervals. A bar marked » runs off the scale."
RSS, LIVE = series_keys("RSS", "Live data")
UTILISATION = Key("Utilisation", 2, 2, 0)
CEILING, FIXED = series_keys("Heap under a ceiling", "Heap of a fixed size")


def ratio(estimate: Estimate) -> str:
    has_interval = "low" in estimate and "high" in estimate
    digits = min(4, max(1, decimals_for(estimate["mean"]) - (estimate["mean"] < 1)))
    interval = f" ({estimate['low']:.{digits}f} to {estimate['high']:.{digits}f})" \
        if has_interval else ""
    return f"{estimate['mean']:.{digits}f}×{interval}"


def table_of(cells: dict[str, Cells], columns: Iterable[str] = ()) -> list[Block]:
    """From each collector's cells by heading. A column or a table with nothing in it goes."""
    used = {heading: None for row in cells.values() for heading in row}
    headings = [heading for heading in columns or used if heading in used]
    rows = [[name, *(row.get(heading, MISSING) for heading in headings)]
            for name, row in cells.items()]
    alignment = "l" + "".join("l" if each == "Through" else "r" for each in headings)
    return [Table(["Collector", *headings], rows, alignment)] if headings else []


def interval_of(estimate: Estimate, scale: float = 1) -> tuple[float, float] | None:
    if "low" not in estimate or "high" not in estimate:
        return None
    return estimate["low"] * scale, estimate["high"] * scale


# ---- Across workloads ----

def means_of(record: Overall) -> Cells:
    return {"Workloads": str(len(record["workloads"])),
            **{TITLES[measure]: ratio(record[measure]) for measure in COMPARED
               if measure in record}}


def unevenness(records: Sequence[Overall]) -> str:
    if len({tuple(record["workloads"]) for record in records}) == 1:
        return ""
    return (" Each mean covers the workloads that both ran, so those with different workloads do "
            "not rank each other.")


def on_common_work(results: Results, records: list[Overall]) -> list[Overall]:
    """Over the workloads that all of them ran, so that they rank each other. A further build or
    mode of the baseline may have run quite different ones, and is left out."""
    rivals = [each for each in records
              if family_of(each["collector"]) != family_of(each["baseline"])] or records
    common = set.intersection(*(set(each["workloads"]) for each in rivals))
    names = {each["collector"] for each in rivals}
    return overall(results, lambda entry: entry["collector"] in names
                   and work_name(entry) in common) or rivals


def ranking(records: Sequence[Overall], measure: Compared) -> Text:
    ranked = sorted((each[measure]["mean"], each["collector"]) for each in records
                    if measure in each)
    return joined([Span(f"{name}\N{NO-BREAK SPACE}{ratio({'mean': mean})}")
                   for mean, name in ranked], " · ")


def headline(results: Results) -> list[Block]:
    """For a first screen. Nothing unless two collectors ran the same program."""
    if not (records := overall(results)):
        return []
    shown = on_common_work(results, records)
    works = list({work: None for each in shown for work in each["workloads"]})
    rows: list[tuple[str, Text]] = [("Benchmarks", [
        Span("Geometric means", link="benchmarks"), " of the ratios to ",
        Span(shown[0]["baseline"], "strong"), f" on {some_of(works)}. Lower is better.",
        unevenness(shown)])]
    rows += [(TITLES[measure], ranking(shown, measure)) for measure in HEADLINE_MEASURES]
    widest = max(records, key=lambda each: len(each["workloads"]))
    if len(widest["workloads"]) > len(works):
        rows.append((count(len(widest["workloads"]), "workload"), [
            widest["collector"] + ": ",
            ", ".join(f"{TITLES[measure]} {ratio(widest[measure])}"
                      for measure in HEADLINE_MEASURES if measure in widest)]))
    return [Facts(rows)]


def summary(results: Results) -> Iterator[Block]:
    records, counted = overall(results), grouped(pairs(results), lambda pair: pair[0]["collector"])
    cells: dict[str, Cells] = {}
    for record in records:
        found = counted[record["collector"]]
        ways = ", ".join(filter(None, {way_of(entry): None for entry, _ in found}))
        row = cells[record["collector"]] = {"Through": ways} if ways else {}
        row.update(means_of(record))
        each = [one["mean"] for pair in found if (one := ratio_of(*pair, "cpu_s"))]
        if len(each) > 1:
            row["CPU, best to worst"] = f"{ratio({'mean': min(each)})} to " \
                + ratio({"mean": max(each)})
    if records:
        yield Paragraph(["Geometric means of each collector's ratios to ",
                         Span(records[0]["baseline"], "strong"),
                         ", with 95% intervals. Lower is better.", unevenness(records)])
        yield from table_of(cells, ("Workloads", *map(TITLES.__getitem__, COMPARED),
                                    "CPU, best to worst", "Through"))


# ---- One measure, on every workload ----

def bar(key: Key, entry: Benchmark, measure: str) -> Bar:
    estimate, scale = measured(entry["samples"], measure), unit_of(measure)[1]
    if estimate:
        return Bar(key, estimate["mean"] * scale, scaled(measure, estimate["mean"]),
                   interval_of(estimate, scale))
    return Bar(key, None, "failed")


def bars(keys: Keys, works: Works, measure: str) -> list[Panel]:
    """A collector that skipped the work, or cannot tell this measure, has no row."""
    panels = [Bars(work, Axis(label_of(measure)),
                   tuple(bar(keys[entry["collector"]], entry, measure) for entry in entries
                         if column(entry["samples"], measure)
                         or benchmark_outcome(entry) == "fail"))
              for work, entries in works.items()]
    return [panel for panel in panels if any(each.value is not None for each in panel.bars)]


def about_barriers(works: Works) -> str:
    lacking = {entry["collector"]: None for entries in works.values()
               if any(column(each["samples"], "barrier_ns") for each in entries)
               for entry in entries
               if entry["samples"] and not column(entry["samples"], "barrier_ns")}
    return ("The time of a store with its barrier, less that of the same store without it. Noise "
            "can put a cost near zero below it."
            + (f" These cannot leave their barrier out: {', '.join(lacking)}." if lacking else ""))


def measures(keys: Keys, works: Works) -> Iterator[Block]:
    programs = {work: group for work, group in works.items()
                if not any(column(entry["samples"], "store_ns") for entry in group)}
    threaded = {work: group for work, group in works.items() if "threads" in group[0]}
    for title, caption, shown, measure in (
            ("CPU time", "User and system time of all threads.", programs, "cpu_s"),
            ("Peak RSS", "The highest resident set.", programs, "peak_rss_bytes"),
            ("Longest pause", "The longest pause of each run, where the adapter reports pauses.",
             programs, "pause_max_s"),
            ("Wall time with threads", "The same work, divided among the threads.", threaded,
             "wall_s"),
            ("Time to safepoint", "The longest wait of each run, from asking the threads to stop "
             "until all had.", threaded, "safepoint_max_s"),
            ("Barrier cost", about_barriers(works), works, "barrier_ns")):
        if panels := bars(keys, shown, measure):
            yield Fold(title, figure(title.lower(), f"{caption} {INTERVALS}", panels),
                       title.lower().replace(" ", "-"))


# ---- Heap curves ----

def curves_of(entry: Benchmark) -> dict[Key, HeapCurve]:
    return {CEILING: entry.get("heap_curve", {}), FIXED: entry.get("fixed_heap_curve", {})}


def time_at(point: HeapPoint) -> Estimate | None:
    return measured(point.get("samples", []), "cpu_s")


def heap_curves(work: str, entries: list[Benchmark]) -> list[Block]:
    times, overheads = [], []
    for entry in entries:
        for key, curve in curves_of(entry).items():
            points = curve.get("points", [])
            times.append(Curve(key, tuple(
                Point(point["multiple"], each["mean"] * 1e3, interval_of(each, 1e3))
                for point in points if (each := time_at(point))), facet=entry["collector"]))
            overheads.append(Curve(key, tuple(
                Point(point["multiple"], each["mean"], interval_of(each)) for point in points
                if (each := point.get("lower_bound_overhead"))), facet=entry["collector"]))
    x = Axis("Heap, as a multiple of the minimum")
    return figure(f"{work}-heap", f"{work} at multiples of each collector's own least heap, with "
                  "95% intervals. Under a ceiling the collector still chooses its heap's size; a "
                  "fixed heap has that size from the start. A size that failed has no point.",
                  multiples(work, x, label_of("cpu_s"), times)
                  + multiples("Lower-bound overhead", x, "CPU time over the baseline (×)",
                              overheads))


# ---- One workload ----

def memory_series(entry: Benchmark) -> Iterator[Curve]:
    timeline = entry.get("timeline", {})
    rss = points_of(timeline.get("rss", {}), "time_s", "rss_bytes")
    if not rss or rss[-1].x <= 0:
        return

    def in_shares(points: Iterable[Point]) -> tuple[Point, ...]:
        return tuple(Point(100 * point.x / rss[-1].x, point.y) for point in points)
    majors = [each for each in points_of(timeline.get("collections", {}), "time_s", "is_major")
              if each.y]
    live = points_of(timeline.get("checkpoints", {}), "time_s", "live_bytes")
    ticks = in_shares(majors[::1 + len(majors) // (MOST_MARKS + 1)])
    yield Curve(RSS, in_shares(rss), ticks=ticks, facet=entry["collector"])
    yield Curve(LIVE, in_shares(live), facet=entry["collector"])


def timelines(work: str, entries: list[Benchmark]) -> list[Block]:
    panels = multiples("Memory over time", Axis("Share of the run (%)", top=100), "Memory (MiB)",
                       (each for entry in entries for each in memory_series(entry)))
    panels += multiples(
        "Minimum mutator utilisation", Axis("Window (ms)", "log"), Axis("Utilisation", top=1),
        (Curve(UTILISATION, points_of(entry.get("timeline", {}).get("utilisation", {}),
                                      "window_s", "minimum"), facet=entry["collector"])
         for entry in entries))
    return figure(work, f"{work}, from one run of each collector. A tick under a plot of memory is "
                  f"a major collection, of at most {MOST_MARKS} shown.", panels)


def with_intervals(entry: Benchmark, wanted: Iterable[str]) -> Cells:
    return {label_of(measure): with_interval(measure, estimate) for measure in wanted
            if (estimate := measured(entry["samples"], measure))}


def medians(entry: Benchmark, wanted: Iterable[str]) -> Cells:
    return {label_of(measure): scaled(measure, estimate["median"]) for measure in wanted
            if (estimate := measured(entry["samples"], measure))}


def main_figures(entry: Benchmark, baseline: Benchmark | None) -> Cells:
    cells: Cells = {"Through": way_of(entry)} if way_of(entry) else {}
    if column(entry["samples"], "store_ns"):
        return cells | with_intervals(entry, ("barrier_ns", "store_ns", "raw_store_ns",
                                              "empty_loop_ns"))
    for measure, title in RATIOS.items():
        if measure == "wall_s" and "threads" not in entry:
            continue
        cells |= with_intervals(entry, [measure])
        if len(entry["samples"]) > 1:
            cells |= {f"Median {title}": each for each in medians(entry, [measure]).values()}
        if baseline and (estimate := ratio_of(entry, baseline, measure)):
            cells[f"{title} over {baseline['collector']}"] = \
                "1×" if entry is baseline else ratio(estimate)
    return cells


def cross_checks(entry: Benchmark) -> Cells:
    cells: Cells = {INSTRUCTIONS.get(key, key): number(value)
                    for key, value in entry.get("instructions", {}).items()
                    if not isinstance(value, str)}
    for key, curve in curves_of(entry).items():
        if minimum := curve.get("minimum_bytes"):
            cells[f"Least {key.name.lower()} (MiB)"] = number(minimum / MIB)
    if times := entry.get("hyperfine", {}).get("times_s"):
        cells |= with_intervals(entry, ["process_wall_s"])
        cells["By hyperfine (ms)"] = with_interval("wall_s", estimate_of(times))
    return cells


def without_figures(entries: Iterable[Benchmark]) -> Iterator[Block]:
    causes = grouped((entry for entry in entries if not entry["samples"]), lambda entry: (
        benchmark_outcome(entry), entry.get("reason", "no reason was given")))
    for (outcome, reason), group in causes.items():
        yield Paragraph([Span("Failed" if outcome == "fail" else "Skipped", "strong"),
                         f" on {', '.join(entry['collector'] for entry in group)}: {reason}"])


def description_of(entries: Sequence[Benchmark]) -> str:
    """With the size in place of its N."""
    entry = next((each for each in entries if "description" in each), entries[0])
    words = entry.get("description", "")
    return re.sub(r"\bN\b", f"{entry['size']:,}", words) if "size" in entry else words


def workload(work: str, entries: list[Benchmark], baseline: str) -> Fold:
    passed = {entry["collector"]: entry for entry in entries if entry["samples"]}
    blocks = table_of({name: main_figures(entry, passed.get(baseline) if len(passed) > 1 else None)
                       for name, entry in passed.items()})
    blocks += table_of({name: cross_checks(entry) for name, entry in passed.items()})
    blocks += [*without_figures(entries), *timelines(work, entries)]
    details: list[Block] = []
    for wanted in DETAILS:
        details += table_of({name: cells for name, entry in passed.items()
                             if (cells := medians(entry, wanted))}, map(label_of, wanted))
    if details:
        blocks.append(Fold("Medians of the other measures", details))
    words = description_of(entries)
    return Fold([code(work), f" {words}" if words else ""], blocks)


# ---- The method ----

def runtimes(entries: Sequence[Benchmark]) -> Iterator[Block]:
    ported = [entry for entry in entries if "language" in entry]
    for language, group in grouped(ported, lambda entry: entry["language"]).items():
        names = ", ".join({entry["collector"]: None for entry in group})
        yield Paragraph(f"These ran programs written in {language}, after a warm-up whose memory "
                        f"counts in their peak RSS: {names}.")
    bridged = [entry for entry in entries if "bridge" in entry]
    for name, group in grouped(bridged, lambda entry: entry["collector"]).items():
        works = ", ".join({entry["workload"]: None for entry in group})
        yield Paragraph(f"On {name}, each allocation, load and store of these went through "
                        f"{group[0]['bridge']}, whose cost is in the times: {works}.")


def method(results: Results) -> Iterator[Block]:
    entries = list(results.benchmarks.values())
    runs = sorted({len(entry["samples"]) for entry in entries} - {0})
    if runs:
        least = f"{runs[0]} to " if len(runs) > 1 else ""
        yield Paragraph(f"Each figure is from {least}{count(runs[-1], 'run')}, each in a fresh "
                        "process. Brackets hold the 95% interval of a mean, by Student's t on a "
                        "logarithmic scale. Times leave out start-up. A dash means not measured.")
    if counted := list(pairs(results)):
        works = ", ".join({work_name(entry): None for entry, _ in counted})
        yield Paragraph(f"The geometric means weigh these alike: {works}. They leave out probes of "
                        "one mechanism, such as the barrier loops, and runs through a foreign "
                        "interface. Their intervals are for the noise in these workloads; another "
                        "program may differ by much more.")
    if apart := {pair[0]["collector"]: None for pair in counted if not is_paired(*pair)}:
        yield Paragraph("Some samples of these are not paired with the baseline's by round, so the "
                        f"machine's drift may be in their ratios: {', '.join(apart)}.")
    if any(entry.get("through") == "native" for entry in entries):
        yield Paragraph("Through native, a C program works on the runtime's own objects; through "
                        "registers, it pays for a call into the adapter at each step; a port is "
                        "written in the runtime's own language.")
    if any(column(entry["samples"], "empty_loop_ns") for entry in entries):
        yield Paragraph("A store's time includes that of its loop, which is longer where "
                        "references are handles or registers. The barrier's cost is a difference, "
                        "and leaves that out.")
    yield from runtimes(entries)


def section(results: Results) -> Iterator[Block]:
    if not results.benchmarks:
        return
    keys = keys_for(results.in_order(collector for collector, _ in results.benchmarks))
    works = {work: sorted(group, key=lambda entry: keys[entry["collector"]].place)
             for work, group in grouped(results.benchmarks.values(), work_name).items()}
    baseline = baseline_of(results)
    yield Heading(2, "Benchmarks")
    yield from summary(results)
    if notes := list(method(results)):
        yield Fold("How it was measured", notes)
    yield from measures(keys, works)
    if limited := [block for item in works.items() for block in heap_curves(*item)]:
        yield Fold("Time against heap size", limited, "time-against-heap-size")
    yield Fold(f"Each of {count(len(works), 'workload')}: what it does, and all its figures",
               [workload(*item, baseline) for item in works.items()], "each-workload",
               is_open=len(works) <= MOST_LISTED)
