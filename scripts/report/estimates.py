"""Means with Student's t intervals."""
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Sequence

AMPLE_FREEDOM = 200  # past this, Student's t is as good as normal


def t_tail(t: float, freedom: float) -> float:
    """P(T > t). Substituting t = sqrt(freedom) * tan(a) leaves a power of cos(a) to integrate."""
    if t < 0:
        return 1 - t_tail(-t, freedom)
    steps = 400
    start = math.atan(t / math.sqrt(freedom))
    # With much freedom the integrand vanishes long before a right angle.
    width = min(math.pi / 2 - start, 10 / math.sqrt(freedom)) / steps
    area = width * sum(math.pow(math.cos(start + (i + 0.5) * width), freedom - 1)
                       for i in range(steps))
    return area * math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) \
        / math.sqrt(math.pi)


@lru_cache(maxsize=None)
def t_quantile(tail: float, freedom: float) -> float:
    """The t that leaves `tail` above it."""
    low, high = 0.0, math.pi / 2
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if t_tail(math.tan(middle), freedom) > tail else (low, middle)
    return math.tan(low)


@dataclass(frozen=True)
class Mean:
    value: float
    error: float = 0  # the standard error
    freedom: float = 0  # none with one sample, which gives no interval

    @staticmethod
    def of(samples: Sequence[float]) -> "Mean":
        count = len(samples)
        value = math.fsum(samples) / count
        if count == 1:
            return Mean(value)
        variance = math.fsum((sample - value) ** 2 for sample in samples) / (count - 1)
        return Mean(value, math.sqrt(variance / count), count - 1)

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
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return self.error * t_quantile(0.025, self.freedom) if self.error else 0

    @property
    def ceiling(self) -> float:
        """The true value is below this, with 95% confidence."""
        return self.value + (self.error * t_quantile(0.05, self.freedom) if self.error else 0)

    def p_value(self, sign: int) -> float:
        """One-sided: the chance of lying this far to the side of `sign` by luck."""
        if not self.freedom or self.value * sign <= 0:
            return 1
        return t_tail(abs(self.value) / self.error, self.freedom) if self.error else 0
