"""Means, medians and intervals, which harness/supervisor/bench/student.c computes."""
import math
from ctypes import CDLL, POINTER, Structure, c_double, c_int, c_size_t
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Sequence

from . import Refusal
from .results import column
from .schema import Estimate, Sample

AMPLE_FREEDOM = 200  # past this, Student's t is as good as normal
AMOUNTS, DIFFERENCES = 0, 2  # of enum student_kind

# This package is PREFIX/share/sweepcheck/report. What imports it from the source tree sets this to
# a build folder.
prefix = Path(__file__).parent.parent.parent.parent


class StudentMean(Structure):
    _fields_ = [("value", c_double), ("error", c_double), ("freedom", c_double)]


class StudentEstimate(Structure):
    _fields_ = [(name, c_double) for name in ("mean", "median", "low", "high")]

    def spelled(self) -> Estimate:
        if math.isnan(self.low):
            return {"mean": self.mean, "median": self.median}
        return {"mean": self.mean, "median": self.median, "low": self.low, "high": self.high}


@cache
def student() -> CDLL:
    try:
        library = CDLL(str(prefix / "lib/sweepcheck/student.so"))
    except OSError as error:
        raise Refusal(f"cannot load {error}")

    def declare(name: str, result: Any, *arguments: Any) -> None:
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments

    declare("student_tail", c_double, c_double, c_double)
    declare("student_mean_of", StudentMean, POINTER(c_double), c_size_t)
    declare("student_bound", c_double, StudentMean, c_double)
    declare("student_margin", c_double, StudentMean)
    declare("student_sum", StudentMean, POINTER(StudentMean), c_size_t)
    declare("student_estimate_of", StudentEstimate, POINTER(c_double), c_size_t, c_int)
    declare("student_across", StudentEstimate, POINTER(StudentMean), c_size_t)
    return library


@dataclass(frozen=True)
class Mean:
    value: float
    error: float = 0  # the standard error
    freedom: float = 0  # none with one sample, which gives no interval

    @staticmethod
    def of(samples: Sequence[float]) -> "Mean":
        mean = student().student_mean_of((c_double * len(samples))(*samples), len(samples))
        return Mean(mean.value, mean.error, mean.freedom)

    @staticmethod
    def of_lowest(samples: Sequence[float], kept: int) -> "Mean":
        """A trimmed mean. As in Yuen's test, its error comes from the winsorised samples."""
        lowest, count = sorted(samples)[:kept], len(samples)
        if kept == count:
            return Mean.of(lowest)
        error = Mean.of(lowest + lowest[-1:] * (count - kept)).error
        return Mean(math.fsum(lowest) / kept,
                    error * math.sqrt(count * (count - 1) / (kept * (kept - 1))), kept - 1)

    def minus(self, other: "Mean") -> "Mean":
        """The difference of independent means, with Welch's degrees of freedom."""
        negated = StudentMean(-other.value, other.error, other.freedom)
        mean = student().student_sum((StudentMean * 2)(self.in_c, negated), 2)
        return Mean(mean.value, mean.error, mean.freedom)

    def blurred(self, deviation: float) -> "Mean":
        """With a further, independent error whose standard deviation is known."""
        if not (self.freedom and deviation):
            return self
        error = math.hypot(self.error, deviation)
        share = max((self.error / error) ** 4, self.freedom / AMPLE_FREEDOM)
        return Mean(self.value, error, math.floor(self.freedom / share))

    @property
    def in_c(self) -> StudentMean:
        return StudentMean(self.value, self.error, self.freedom)

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return float(student().student_margin(self.in_c))

    @property
    def ceiling(self) -> float:
        """The true value is below this, with 95% confidence."""
        return self.value + float(student().student_bound(self.in_c, 0.05))

    def p_value(self, sign: int) -> float:
        """One-sided: the chance of lying this far to the side of `sign` by luck."""
        if not self.freedom or self.value * sign <= 0:
            return 1
        t = abs(self.value) / self.error if self.error else math.inf
        return float(student().student_tail(t, self.freedom))


def estimate_of(samples: Sequence[float], kind: int = AMOUNTS) -> Estimate:
    found: StudentEstimate = student().student_estimate_of(
        (c_double * len(samples))(*samples), len(samples), kind)
    return found.spelled()


def measured(samples: Sequence[Sample], measure: str) -> Estimate | None:
    """None unless every sample has the measure."""
    values = column(samples, measure)
    kind = DIFFERENCES if measure == "barrier_ns" else AMOUNTS
    return estimate_of(values, kind) if values else None


def across(logs: Sequence[Mean]) -> Estimate:
    """The geometric mean of ratios, from the means of their logarithms."""
    found: StudentEstimate = student().student_across(
        (StudentMean * len(logs))(*(each.in_c for each in logs)), len(logs))
    return found.spelled()
