"""Means with Student's t intervals, which harness/supervisor/bench/student.c computes."""
import math
from ctypes import CDLL, POINTER, Structure, c_double, c_size_t
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Sequence

from . import Refusal

AMPLE_FREEDOM = 200  # past this, Student's t is as good as normal

# This package is PREFIX/share/sweepcheck/report. What imports it from the source tree sets this to
# a build folder.
prefix = Path(__file__).parent.parent.parent.parent


class StudentMean(Structure):
    _fields_ = [("value", c_double), ("error", c_double), ("freedom", c_double)]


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
        value, error = self.value - other.value, math.hypot(self.error, other.error)
        if not (self.freedom and other.freedom):
            return Mean(value)
        if not error:
            return Mean(value, 0, self.freedom + other.freedom)
        shares = sum((mean.error / error) ** 4 / mean.freedom for mean in (self, other))
        return Mean(value, error, round(1 / shares, 1))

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
