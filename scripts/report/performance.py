"""The section on benchmarks."""
import bisect
import re
from typing import Callable, Iterable, Iterator, Sequence

from .document import (MISSING, Axis, Bar, Bars, Block, Curve, Curves, Figure, Fold, Heading, Key,
                       Keys, Panel, Paragraph, Point, Span, Table, Text, code, count)
from .estimates import Mean
from .results import Results, benchmark_outcome, column, grouped, way_of, work_name
from .schema import Benchmark, Columns, Estimate, HeapPoint, Sample
from .units import MIB, label_of, number, unit_of, with_margin

MOST_MARKS = 30
TABLES = (
    ("cpu_s", "wall_s", "peak_rss_bytes", "final_rss_bytes", "peak_live_bytes", "startup_cpu_s",
     "startup_rss_bytes", "warm_up_peak_rss_bytes"),
    ("minors", "majors", "pauses", "pause_total_s", "pause_p50_s", "pause_p90_s", "pause_p99_s",
     "pause_max_s"),
    ("safepoint_total_s", "safepoint_p50_s", "safepoint_p99_s", "safepoint_max_s"),
    ("store_ns", "raw_store_ns", "minor_s", "idle_rss_bytes", "collected_rss_bytes",
     "young_float_p50_bytes", "young_float_max_bytes", "young_unreclaimed", "old_float_p50_bytes",
     "old_float_max_bytes", "old_unreclaimed"),
)
INSTRUCTIONS = {"total": "Instructions", "per_store": "Instructions per store",
                "per_raw_store": "Instructions per raw store"}
INTERVALS = "Bars are means; whiskers are 95% intervals."


def mean_of(samples: Sequence[Sample], measure: str) -> Mean | None:
    values = column(samples, measure)
    return Mean.of(values) if values else None


def points_of(table: Columns, x: str, y: str) -> tuple[Point, ...]:
    """In the units in which the two measures are shown."""
    x_scale, y_scale = unit_of(x)[1], unit_of(y)[1]
    return tuple(Point(across * x_scale, up * y_scale)
                 for across, up in zip(table.get(x, []), table.get(y, [])))


def axis_for(label: str, values: Iterable[float]) -> Axis:
    """Logarithmic if the series would otherwise flatten one another."""
    found = list(values)
    return Axis(label, "log" if found and 0 < min(found) * 30 < max(found) else "linear")


def curves(title: str, x: Axis, y: Axis, drawn: Iterable[Curve]) -> list[Panel]:
    """One panel, or none if there is nothing to draw."""
    def shown(points: Sequence[Point]) -> tuple[Point, ...]:
        return tuple(point for point in points
                     if (point.x > 0 or x.scale != "log") and (point.y > 0 or y.scale != "log"))
    kept = tuple(Curve(curve.key, points, curve.marks and shown(curve.marks), shown(curve.ticks),
                       curve.is_joined) for curve in drawn if (points := shown(curve.points)))
    return [Curves(title, x, y, kept)] if kept else []


def scaled_curves(title: str, x: str, y: str, drawn: Iterable[Curve]) -> list[Panel]:
    drawn = [curve for curve in drawn if curve.points]
    return curves(title, axis_for(x, (max(point.x for point in each.points) for each in drawn)),
                  axis_for(y, (max(point.y for point in each.points) for each in drawn)), drawn)


def figure(name: str, caption: str, panels: Sequence[Panel]) -> list[Block]:
    return [Figure(re.sub(r"[^A-Za-z0-9]+", "-", name)[:80], caption, panels)] if panels else []


def table_of(cells: dict[str, dict[str, Text]], columns: Iterable[str] = ()) -> list[Block]:
    """From each collector's cells by heading. A column or a table with nothing in it goes."""
    used = {heading: None for row in cells.values() for heading in row}
    headings = [heading for heading in columns or used if heading in used]
    rows = [[name, *(row.get(heading, MISSING) for heading in headings)]
            for name, row in cells.items()]
    return [Table(["Collector", *headings], rows, "lr")] if headings else []


def bar(key: Key, entry: Benchmark, measure: str) -> Bar:
    mean, scale = mean_of(entry["samples"], measure), unit_of(measure)[1]
    if mean:
        return Bar(key, mean.value * scale, mean.margin * scale)
    notes = {"pass": "not reported", "skip": "skipped", "fail": "failed"}
    return Bar(key, None, note=notes[benchmark_outcome(entry)])


def bars(keys: Keys, works: dict[str, list[Benchmark]], measure: str) -> list[Panel]:
    panels = [Bars(work, Axis(label_of(measure)),
                   tuple(bar(keys[entry["collector"]], entry, measure) for entry in entries))
              for work, entries in works.items()]
    return [panel for panel in panels if any(each.value is not None for each in panel.bars)]


def thinned(points: Sequence[Point]) -> tuple[Point, ...]:
    return tuple(points[::1 + max(len(points) - 1, 0) // MOST_MARKS])


def rss_curve(key: Key, timeline: dict[str, Columns]) -> Curve:
    points = points_of(timeline.get("rss", {}), "time_s", "rss_bytes")
    collections = points_of(timeline.get("collections", {}), "time_s", "is_major") if points else ()

    def on_curve(is_major: bool) -> tuple[Point, ...]:
        return thinned([Point(each.x, rss_at(points, each.x))
                        for each in collections if bool(each.y) == is_major])
    return Curve(key, points, on_curve(True), on_curve(False))


def live_cloud(key: Key, timeline: dict[str, Columns]) -> Curve:
    points = thinned(points_of(timeline.get("checkpoints", {}), "live_bytes", "rss_bytes"))
    return Curve(key, points, points, is_joined=False)


def rss_at(points: Sequence[Point], time: float) -> float:
    index = bisect.bisect(points, time, key=lambda point: point.x)
    before, after = points[max(index - 1, 0)], points[min(index, len(points) - 1)]
    share = (time - before.x) / (after.x - before.x) if after.x > before.x else 0
    return before.y + share * (after.y - before.y)


def timelines(keys: Keys, work: str, entries: list[Benchmark]) -> list[Block]:
    found = [(keys[entry["collector"]], entry.get("timeline", {})) for entry in entries]
    name = entries[0]["workload"]
    if "threads" in entries[0]:
        name += f", {count(entries[0]['threads'], 'thread')}"
    panels = scaled_curves(f"{name}: RSS over time", "Time (ms)", "RSS (MiB)",
                           (rss_curve(*each) for each in found))
    panels += scaled_curves(f"{name}: RSS against live bytes", "Live (MiB)", "RSS (MiB)",
                            (live_cloud(*each) for each in found))
    panels += curves(
        f"{name}: mutator utilisation", Axis("Window (ms)", "log"),
        Axis("Minimum utilisation", top=1),
        (Curve(key, points_of(timeline.get("utilisation", {}), "window_s", "minimum"))
         for key, timeline in found))
    return figure(work, f"{work}, from one run of each collector. On RSS over time, a symbol is "
                  f"a major collection and a tick a minor one, thinned to {MOST_MARKS} of each.",
                  panels)


def time_at(point: HeapPoint) -> Point | None:
    mean = mean_of(point.get("samples", []), "cpu_s")
    if not mean:
        return None
    value, margin = mean.value * 1e3, mean.margin * 1e3
    return Point(point["multiple"], value, (value - margin, value + margin))


def overhead_at(point: HeapPoint) -> Point | None:
    if "lower_bound_overhead" not in point:
        return None
    estimate = point["lower_bound_overhead"]
    mean = estimate["mean"]
    return Point(point["multiple"], mean, (estimate.get("low", mean), estimate.get("high", mean)))


def heap_curves(keys: Keys, work: str, entries: list[Benchmark]) -> list[Block]:
    def panel(title: str, label: str, at: Callable[[HeapPoint], Point | None]) -> list[Panel]:
        return scaled_curves(title, "Heap limit, as a multiple of the minimum", label, (
            Curve(keys[entry["collector"]],
                  tuple(filter(None, map(at, entry.get("heap_curve", {}).get("points", [])))))
            for entry in entries))
    return figure(f"{work}-heap", f"{work} under a heap limit, relative to each collector's own "
                  "minimum, with 95% intervals. A limit at which a run failed has no point.",
                  panel(work, label_of("cpu_s"), time_at)
                  + panel("Lower-bound overhead", "Cost over the baseline (×)", overhead_at))


def ratio(estimate: Estimate) -> str:
    has_interval = "low" in estimate and "high" in estimate
    interval = f" ({estimate['low']:.2f} to {estimate['high']:.2f})" if has_interval else ""
    return f"{estimate['mean']:.2f}×{interval}"


def cross_checks(entry: Benchmark) -> dict[str, Text]:
    cells: dict[str, Text] = {}
    if ratios := entry.get("ratios"):
        estimates = {"Wall": ratios.get("wall_s") if "threads" in entry else None,
                     "CPU": ratios.get("cpu_s"), "RSS": ratios.get("peak_rss_bytes")}
        for title, estimate in estimates.items():
            if estimate:
                cells[f"{title} over {ratios['baseline']}"] = ratio(estimate)
    cells.update((INSTRUCTIONS.get(key, key), number(value))
                 for key, value in entry.get("instructions", {}).items())
    if minimum := entry.get("heap_curve", {}).get("minimum_bytes"):
        cells["Minimum heap (MiB)"] = number(minimum / MIB)
    if "hyperfine" in entry:
        for title, times in (("Whole process (ms)", column(entry["samples"], "process_wall_s")),
                             ("By hyperfine (ms)", entry["hyperfine"]["times_s"])):
            if times:
                cells[title] = with_margin("wall_s", Mean.of(times))
    return cells


def measures(entry: Benchmark, wanted: Sequence[str]) -> dict[str, Text]:
    return {label_of(measure): with_margin(measure, mean) for measure in wanted
            if (mean := mean_of(entry["samples"], measure))}


def workload(keys: Keys, work: str, entries: list[Benchmark]) -> Fold:
    passed = {entry["collector"]: entry for entry in entries if entry["samples"]}
    blocks: list[Block] = []
    if any("language" in entry or "bridge" in entry for entry in entries):
        blocks += table_of({name: {"Through": way_of(entry)} for name, entry in passed.items()})
    for wanted in TABLES:
        blocks += table_of({name: measures(entry, wanted) for name, entry in passed.items()},
                           map(label_of, wanted))
    checks = {name: cross_checks(entry) for name, entry in passed.items()}
    for name in {entry["ratios"]["baseline"] for entry in entries if "ratios" in entry}:
        titles = ("Wall", "CPU", "RSS") if "threads" in entries[0] else ("CPU", "RSS")
        checks.get(name, {}).update({f"{title} over {name}": "1×" for title in titles})
    blocks += table_of(checks)
    blocks += [Paragraph([Span(entry["collector"], "strong"),
                          " failed: " if benchmark_outcome(entry) == "fail" else " was skipped: ",
                          entry.get("reason", "no reason was given")])
               for entry in entries if not entry["samples"]]
    return Fold(code(work), blocks + timelines(keys, work, entries))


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


def method(entries: Sequence[Benchmark]) -> Iterator[Block]:
    runs = sorted({len(entry["samples"]) for entry in entries} - {0})
    if runs:
        least = f"{runs[0]} to " if len(runs) > 1 else ""
        yield Paragraph(f"Each figure is the mean of {least}{count(runs[-1], 'run')}, each in a "
                        "fresh process, with its 95% interval (Student's t) if there are several. "
                        "Times leave out start-up. Lower is better. A dash means not measured.")
    indirect = grouped((entry for entry in entries if entry.get("through") == "registers"),
                       lambda entry: entry["workload"])
    native = {entry["workload"] for entry in entries
              if entry.get("through") in ("native", "port")}
    names = {entry["collector"]: None for name, group in indirect.items()
             if name in native or not native for entry in group if "bridge" not in entry}
    if names:
        yield Paragraph("The times of these collectors include calls through the adapter's root "
                        f"registers, rather than native references: {', '.join(names)}.")
    if native and (always := [name for name in indirect if name not in native]):
        yield Paragraph(f"Every collector ran these through its registers: {', '.join(always)}.")
    yield from runtimes(entries)


def section(results: Results, keys: Keys) -> Iterator[Block]:
    entries = list(results.benchmarks.values())
    if not entries:
        return
    works = {work: sorted(group, key=lambda entry: keys[entry["collector"]].place)
             for work, group in grouped(entries, work_name).items()}
    programs = {work: group for work, group in works.items()
                if not any(column(entry["samples"], "store_ns") for entry in group)}
    threaded = {work: group for work, group in works.items() if "threads" in group[0]}
    yield Heading(2, "Benchmarks")
    yield from method(entries)
    for title, caption, shown, measure in (
            ("CPU time", "User and system time of all threads.", programs, "cpu_s"),
            ("Peak RSS", "The process's highest resident set.", programs, "peak_rss_bytes"),
            ("Longest pause", "The longest pause of each run.", programs, "pause_max_s"),
            ("Wall time with threads", "The same work, divided among the threads.", threaded,
             "wall_s"),
            ("Time to safepoint", "The longest wait of each run, from asking the threads to stop "
             "until all had.", threaded, "safepoint_max_s"),
            ("Barrier cost", "One turn of a loop of stores, with its barrier. The barrier's own "
             "cost is known only where the workload's table also has a raw store.", works,
             "store_ns")):
        if panels := bars(keys, shown, measure):
            yield Heading(3, title)
            yield from figure(title.lower(), f"{caption} {INTERVALS}", panels)
    if limited := [block for item in works.items() for block in heap_curves(keys, *item)]:
        yield Heading(3, "Time against heap size")
        yield from limited
    yield Heading(3, "Each workload")
    yield from (workload(keys, *item) for item in works.items())
