"""How a verdict is shown. Each has a symbol, so that colour is never the only sign."""
from typing import Sequence

from .document import Span
from .results import OVER_A_BOUND, case_verdict, is_over_a_bound, is_policy
from .schema import Case, Violation

SYMBOLS = {"pass": "✓", "fail": "✗", "bound": "◆", "known": "▲", "known-bound": "△",
           "inconclusive": "?", "skip": "○"}
MEANINGS = {"pass": "passed", "fail": "failed",
            "bound": f"{OVER_A_BOUND} (a failure, though a matter of policy)",
            "known": "failed in a known way", "known-bound": f"{OVER_A_BOUND} in a known way",
            "inconclusive": "inconclusive (the hazard did not arise)",
            "skip": "skipped (the collector lacks the feature)"}
AS_POLICY = {"fail": "bound", "known": "known-bound"}
MOST_NAMED = 12


def mark(verdict: str, text: str = "", link: str = "") -> Span:
    return Span(f"{SYMBOLS[verdict]} {text}".strip(), verdict, link)


def shown(verdict: str, is_bound: bool) -> str:
    return AS_POLICY.get(verdict, verdict) if is_bound else verdict


def shown_case(case: Case) -> str:
    return shown(case_verdict(case), is_over_a_bound(case))


def shown_violation(violation: Violation) -> str:
    return shown("known" if violation.get("known") else "fail", is_policy(violation))


def joined(parts: Sequence[Span], gap: str = " ") -> list[Span]:
    return [each for part in parts for each in (Span(gap), part)][1:]


def some_of(names: Sequence[str], gap: str = ", ") -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return gap.join(names[:MOST_NAMED]) + more
