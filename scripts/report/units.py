"""Measures as people read them."""
import math

from .schema import Estimate

MIB = 1 << 20

TITLES = {
    "cpu_s": "CPU time", "wall_s": "Wall time", "peak_rss_bytes": "Peak RSS",
    "user_s": "User time", "system_s": "System time", "process_wall_s": "Whole process",
    "children_cpu_s": "Children's CPU", "children_peak_rss_bytes": "Children's peak RSS",
    "barrier_ns": "Barrier", "empty_loop_ns": "Loop alone",
    "final_rss_bytes": "Final RSS", "peak_live_bytes": "Peak live",
    "startup_cpu_s": "Start-up CPU", "startup_rss_bytes": "Start-up RSS",
    "warm_up_peak_rss_bytes": "Warm-up peak RSS",
    "minors": "Minors", "majors": "Majors", "pauses": "Pauses", "pause_total_s": "Paused in all",
    "pause_p50_s": "Pause p50", "pause_p90_s": "Pause p90", "pause_p99_s": "Pause p99",
    "pause_max_s": "Longest pause", "store_ns": "Store", "raw_store_ns": "Raw store",
    "safepoint_total_s": "To safepoint in all", "safepoint_p50_s": "To safepoint p50",
    "safepoint_p99_s": "To safepoint p99", "safepoint_max_s": "Longest to safepoint",
    "minor_s": "Median minor", "idle_rss_bytes": "RSS when idle",
    "collected_rss_bytes": "RSS once collected",
    "young_float_p50_bytes": "Young float p50", "young_float_max_bytes": "Young float max",
    "old_float_p50_bytes": "Old float p50", "old_float_max_bytes": "Old float max",
    "young_unreclaimed": "Young unreclaimed", "old_unreclaimed": "Old unreclaimed",
}


def unit_of(measure: str) -> tuple[str, float]:
    """The unit in which a measure is shown, and what to multiply it by."""
    for suffix, unit in (("_bytes", ("MiB", 1 / MIB)), ("_ns", ("ns", 1.0)), ("_s", ("ms", 1e3)),
                         ("_unreclaimed", ("%", 100.0))):
        if measure.endswith(suffix):
            return unit
    return "", 1


def label_of(measure: str) -> str:
    title, unit = TITLES.get(measure, measure), unit_of(measure)[0]
    return f"{title} ({unit})" if unit else title


def decimals_for(value: float) -> int:
    """Enough for three significant digits."""
    return min(6, max(0, 2 - math.floor(math.log10(abs(value))))) if value else 0


def number(value: float) -> str:
    return f"{value:,.{decimals_for(value)}f}"


def quantity(measure: str, value: float) -> str:
    unit, scale = unit_of(measure)
    return f"{number(value * scale)} {unit}".rstrip()


def scaled(measure: str, value: float) -> str:
    """In the measure's unit. A whole count has no decimals."""
    unit, scale = unit_of(measure)
    if unit == "ns" and abs(value) < 1:  # a difference near zero has no more digits to show
        return f"{round(value, 2) + 0.0:.2f}"
    return number(value * scale) if unit or value % 1 else f"{value:,.0f}"


def with_interval(measure: str, estimate: Estimate) -> str:
    mean = scaled(measure, estimate["mean"])
    low = scaled(measure, estimate.get("low", estimate["mean"]))
    high = scaled(measure, estimate.get("high", estimate["mean"]))
    return mean if low == high else f"{mean} ({low} to {high})"
