"""What changed between two sets of results."""
import math
from dataclasses import dataclass, field, replace
from typing import Iterable, Iterator, Mapping, Sequence, TypeVar

from . import Refusal
from .audits import Audited, verdict_of
from .document import count
from .estimates import Mean
from .results import (OVER_A_BOUND, Results, benchmark_outcome, case_verdict, column, decisive,
                      identity, is_caught, is_over_a_bound, machine_facts, mentions, reason_of,
                      search_verdict, settings_of, unexpected, way_of)
from .schema import Case, Experiment, Finding, Search
from .units import TITLES, quantity

Entry = TypeVar("Entry")

# The level of significance, for all the measures of a comparison together. The promise is 5%; the
# rest is kept for noise that is not normal, on which a t test of few samples is only nearly right.
FALSE_ALARMS = 0.04
# Times are far noisier than sizes and counts, so each gets this many shares of that level to one.
SHARES_OF_A_TIME = 9
THRESHOLD = 0.1
# A machine's speed differs from run to run, which no number of samples within a run can show.
DRIFT = 0.05
UNDECIDED = ("Too noisy to rule out a regression, so undecided; take more --runs, with both "
             "collectors in one run")
VERDICTS = ("pass", "fail", "known")  # as against outcomes that judge nothing
MEASURES = ("cpu_s", "peak_rss_bytes")


@dataclass(frozen=True)
class Settings:
    measures: Sequence[str] = MEASURES
    threshold: float = THRESHOLD
    is_strict: bool = False
    pair: Sequence[str] = ()  # an old and a new collector to compare with each other
    is_interleaved: bool = False
    drift: float = DRIFT


@dataclass
class Findings:
    regressions: list[str] = field(default_factory=list)
    improvements: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    failing: list[str] = field(default_factory=list)  # before as well
    undecided: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    verdicts: int = 0
    measures: int = 0


@dataclass(frozen=True)
class Change:
    """In one measure of one workload. Noise multiplies, so the test works on logarithms."""
    place: str
    measure: str
    old: float
    new: float
    log_ratio: Mean

    @property
    def shares(self) -> int:
        return SHARES_OF_A_TIME if is_time(self.measure) else 1

    def __str__(self) -> str:
        value, margin = self.log_ratio.value, self.log_ratio.margin
        low, middle, high = (math.expm1(min(each, 50))
                             for each in (value - margin, value, value + margin))
        interval = f"{low:+.1%} to {high:+.1%}" if self.log_ratio.freedom else "one sample"
        return (f"{self.place}: {TITLES.get(self.measure, self.measure)} {middle:+.1%} "
                f"({interval}), {quantity(self.measure, self.old)} -> "
                f"{quantity(self.measure, self.new)}")


def is_time(measure: str) -> bool:
    return measure.endswith(("_s", "_ns"))


def kept(measure: str, samples: int) -> int:
    """A disturbance only ever adds time, so the slowest fifth is set aside."""
    return samples - samples // 5 if is_time(measure) else samples


def change_in(place: str, measure: str, old: Sequence[float], new: Sequence[float],
              settings: Settings) -> Change:
    """How the samples were taken decides the test. Their values have no say in it."""
    old_logs, new_logs = list(map(math.log, old)), list(map(math.log, new))
    if settings.is_interleaved and len(old) == len(new):
        # A round's sum says nothing of which side was slower, so choosing by it favours neither.
        rounds = sorted(zip(old_logs, new_logs), key=sum)[:kept(measure, len(old))]
        before, after = map(Mean.of, zip(*rounds))
        log_ratio = Mean.of([second - first for first, second in rounds])
    else:
        before = Mean.of_lowest(old_logs, kept(measure, len(old)))
        after = Mean.of_lowest(new_logs, kept(measure, len(new)))
        log_ratio = after.minus(before)
        if is_time(measure):
            log_ratio = log_ratio.blurred(math.sqrt(2) * settings.drift)
    return Change(place, measure, math.exp(before.value), math.exp(after.value), log_ratio)


def significant(changes: Sequence[Change], sign: int) -> set[Change]:
    """Holm's method with weights, so that more workloads bring no more false alarms."""
    found = set()
    chances = {change: change.log_ratio.p_value(sign) / change.shares for change in changes}
    shares = sum(change.shares for change in changes)
    for change in sorted(chances, key=chances.__getitem__):
        if chances[change] > FALSE_ALARMS / shares:
            break
        found.add(change)
        shares -= change.shares
    return found


def judge_changes(changes: Sequence[Change], threshold: float, findings: Findings) -> None:
    least = math.log1p(threshold)
    certain = significant(changes, 1) | significant(changes, -1)
    for change in changes:
        ratio = change.log_ratio
        if change in certain and abs(ratio.value) >= least:
            (findings.regressions if ratio.value > 0 else findings.improvements).append(str(change))
        elif not ratio.freedom or ratio.value >= least \
                or ratio.ceiling >= math.log1p(2 * threshold):
            findings.undecided.append(str(change))
    findings.measures = len(changes)


def in_words(verdict: str, is_bound: bool) -> str:
    failure = OVER_A_BOUND if is_bound else "fail"
    return {"fail": failure, "known": f"{failure} (known)"}.get(verdict, verdict)


def verdict_in(audited: Audited, finding: Finding) -> str:
    """A field goes by its name if there is debug information, and otherwise by its offset."""
    keys = ("kind", "extension", "type", "class", "offset")
    for each in audited.findings.values():
        if each["signature"] == finding["signature"] or "offset" in finding \
                and ("field" in each) != ("field" in finding) \
                and all(each.get(key) == finding.get(key) for key in keys):
            return verdict_of(each)
    if finding["signature"] in audited.suspicions:
        return "suspected"
    return "pass" if finding.get("extension") in audited.used else "not audited"


class Comparison:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.findings = Findings()

    def side(self, entries: Mapping[tuple[str, str], Entry], index: int) -> dict[str, Entry]:
        pair = self.settings.pair
        if pair:
            return {key[1]: entry for key, entry in entries.items() if key[0] == pair[index]}
        return {f"{key[1]} on {key[0]}": entry for key, entry in entries.items()}

    def lost_coverage(self) -> list[str]:
        return self.findings.regressions if self.settings.is_strict else self.findings.others

    def matched(self, noun: str, old: Mapping[tuple[str, str], Entry],
                new: Mapping[tuple[str, str], Entry]) -> Iterator[tuple[str, Entry, Entry]]:
        before, after = self.side(old, 0), self.side(new, 1)
        for word, here, there, kind in (("old", before, after, self.lost_coverage()),
                                        ("new", after, before, self.findings.others)):
            if alone := [place for place in here if place not in there]:
                kind.append(
                    f"Only in the {word} results: {alone[0]}"
                    + (f" and {len(alone) - 1:,} more {noun}" if len(alone) > 1 else ""))
        return ((place, entry, after[place]) for place, entry in before.items() if place in after)

    def outcome(self, place: str, old: str, new: str, why: str, is_fault: bool = False,
                are_bounds: Sequence[bool] = (False, False)) -> None:
        """Failing is bad, except on a planted fault, where it is the point."""
        findings = self.findings
        findings.verdicts += old in VERDICTS and new in VERDICTS
        before, after = map(in_words, (old, new), are_bounds)
        if old == new == "fail" and not is_fault:
            findings.failing.append(place)
        if before == after:
            return
        if is_fault or old == new:
            kind = findings.others
        elif new == "fail" or (new == "known" and old == "pass"):
            kind = findings.regressions
        elif new == "pass" and old in ("fail", "known"):
            kind = findings.improvements
        else:
            kind = self.lost_coverage() if old == "pass" else findings.others
        kind.append(f"{place}: {before} -> {after}" + (f": {why}" if why else ""))

    def judged(self, place: str, old: Case | Search, new: Case | Search, verdicts: Iterable[str],
               is_fault: bool) -> None:
        before, after = verdicts
        worst = decisive(new)
        why = f"{worst[0]['kind']}: {worst[0]['message']}" if worst else reason_of(new)
        self.outcome(place, before, after, why, is_fault,
                     (is_over_a_bound(old), is_over_a_bound(new)))
        if before == after == "fail" and not is_fault:
            seen = set(map(identity, unexpected(old)))
            self.findings.regressions += [f"{place}: a new violation: {found}" for found
                                          in map(identity, unexpected(new)) if found not in seen]

    def newcomers(self, old: Mapping[tuple[str, str], Entry],
                  new: Mapping[tuple[str, str], Entry]) -> Iterator[tuple[str, Entry]]:
        before = self.side(old, 0)
        return (item for item in self.side(new, 1).items() if item[0] not in before)

    def failing_newcomers(self, old: Results, new: Results) -> None:
        failed: list[tuple[str, Case | Search]] = [
            *(item for item in self.newcomers(old.cases, new.cases)
              if case_verdict(item[1]) == "fail"),
            *(item for item in self.newcomers(old.searches, new.searches) if unexpected(item[1]))]
        causes = [(place, identity(decisive(entry)[0]) if entry["violations"] else reason_of(entry))
                  for place, entry in failed if entry["collector"] not in new.planted]
        causes += [(place, entry.get("reason", ""))
                   for place, entry in self.newcomers(old.benchmarks, new.benchmarks)
                   if benchmark_outcome(entry) == "fail"]
        causes += [(place, entry.get("reason", ""))
                   for place, entry in self.newcomers(experiments_of(old), experiments_of(new))
                   if entry["outcome"] == "fail"]
        self.findings.regressions += [f"{place}: not run -> fail" + (f": {why}" if why else "")
                                      for place, why in causes]

    def verdicts(self, old: Results, new: Results) -> None:
        for place, before, after in self.matched("cases", old.cases, new.cases):
            self.judged(place, before, after, map(case_verdict, (before, after)),
                        after["collector"] in new.planted)
        for place, one, other in self.matched("searches", old.searches, new.searches):
            # Whether a search meets a known bug is luck.
            self.judged(place, one, other, (search_verdict(each).replace("known", "pass")
                                            for each in (one, other)),
                        other["collector"] in new.planted)
        for place, first, second in self.matched("experiments", experiments_of(old),
                                                 experiments_of(new)):
            self.outcome(place, first["outcome"], second["outcome"], second.get("reason", ""))

    def audits(self, old: Audited, new: Audited) -> None:
        findings = self.findings
        findings.verdicts += len({*old.used} & {*new.used})
        for each in new.findings.values():
            before, after = verdict_in(old, each), verdict_of(each)
            if before == after == "fail":
                findings.failing.append(each["signature"])
            elif before != after:
                is_worse = after == "fail" or before == "pass"
                (findings.regressions if is_worse else findings.others).append(
                    f"{each['signature']}: {in_words(before, False)} -> {in_words(after, False)}: "
                    + each["message"])
        findings.improvements += [f"{each['signature']}: no longer found"
                                  for each in old.findings.values()
                                  if verdict_in(new, each) == "pass"]
        for name in old.used:
            was = old.extensions[name]["methods_called"]
            now = new.extensions[name]["methods_called"] if name in new.used else 0
            if now < was:
                self.lost_coverage().append(f"{name}: methods audited {was:,} -> {now:,}")

    def faults(self, old: Results, new: Results) -> None:
        pair, earlier = self.settings.pair, old.faults
        for name, entries in new.faults.items():
            if is_caught(entries) or (pair and name != pair[1]):
                continue
            before = earlier.get(pair[0] if pair else name)
            was_missed = before is not None and not is_caught(before)
            (self.findings.failing if was_missed else self.findings.regressions).append(
                f"{name}: nothing catches the planted fault")

    def problems(self, old: Results, new: Results) -> None:
        """What fails a run though no entry of it does."""
        findings, pair = self.findings, self.settings.pair
        for title, before, after, kind in (
                ("Untested", old.untested, new.untested, findings.regressions),
                ("Stale known failure", old.stale, new.stale, self.lost_coverage())):
            earlier = set(before) if not pair else {
                each.replace(pair[0], pair[1]) for each in before if mentions(each, pair[0])}
            for message in after:
                if not pair or mentions(message, pair[1]):
                    (findings.failing if message in earlier else kind).append(f"{title}: {message}")
        findings.warnings += {**old.displaced, **new.displaced}
        findings.warnings += [message for kind, message in new.problems()
                              if kind in ("error", "incomplete")]

    def benchmarks(self, old: Results, new: Results) -> None:
        changes = []
        for place, before, after in self.matched("benchmarks", old.benchmarks, new.benchmarks):
            self.outcome(place, benchmark_outcome(before), benchmark_outcome(after),
                         after.get("reason", ""))
            if len({way_of(before), way_of(after)} - {""}) > 1:
                self.findings.warnings.append(
                    f"{place}: ran through {way_of(before)}, and now through {way_of(after)}")
            for measure in self.settings.measures:
                first, second = (column(each["samples"], measure) for each in (before, after))
                if first and second and min(first + second) > 0:
                    changes.append(change_in(place, measure, first, second, self.settings))
                elif (first or second) and before["samples"] and after["samples"]:
                    kind = self.findings.undecided if any(first + second) \
                        else self.findings.warnings
                    kind.append(f"{place}: {measure} is zero or missing in a sample, so it was "
                                "not compared")
        judge_changes(changes, self.settings.threshold, self.findings)


def experiments_of(results: Results) -> dict[tuple[str, str], Experiment]:
    return {(collector, f"{name}/{variant}"): entry
            for (collector, name, variant), entry in results.experiments.items()}


def facts_about(results: Results) -> dict[str, str]:
    timed = [source for source in results.sources if source.get("command") == "bench"]
    machines = [machine_facts(source.get("machine", {})) for source in timed or results.sources]
    return {key: " and ".join(sorted({facts.get(key, "unknown") for facts in machines}))
            for facts in machines for key in facts}


def differences(old: Mapping[str, str], new: Mapping[str, str], keys: Iterable[str]) -> str:
    return "; ".join(f"{key} {old.get(key, 'unknown')} -> {new.get(key, 'unknown')}"
                     for key in keys if old.get(key) != new.get(key))


def differing_setups(old: Results, new: Results, pair: Sequence[str]) -> Iterator[str]:
    pairs = [pair] if pair else [(name, name) for name in old.versions if name in new.versions]
    for first, second in pairs:
        before, after = old.environments.get(first, {}), new.environments.get(second, {})
        if before != after:
            yield (f"The environments of {second} differ: {settings_of(before) or 'nothing set'} "
                   f"-> {settings_of(after) or 'nothing set'}")
        was, now = old.controls.get(first, {}), new.controls.get(second, {})
        if changed := differences(was, now, (name for name in was if name in now)):
            yield f"The controls of {second} differ: {changed}"


def choose_pair(results: Results, settings: Settings) -> Settings:
    """Within one run, the two collectors need no naming."""
    if settings.pair:
        if settings.pair[0] == settings.pair[1]:
            raise Refusal(f"this would compare the results of '{settings.pair[0]}' with themselves")
        return settings
    if len(results.versions) != 2:
        raise Refusal(f"this run has {count(len(results.versions), 'collector')}, not two; give "
                      "a second folder, or name two of them with --collectors")
    first, second = results.versions
    return replace(settings, pair=(first, second))


def compare(old: Results, new: Results, settings: Settings) -> Findings:
    for name, results in zip(settings.pair, (old, new)):
        if name not in results.versions:
            raise Refusal(f"there is no collector '{name}' in those results; there is "
                          f"{', '.join(results.versions) or 'none'}")
    comparison = Comparison(settings)
    warnings = comparison.findings.warnings
    before, after = facts_about(old), facts_about(new)
    # Older results do not record huge pages, which is no sign of another machine.
    facts = [key for key in {**before, **after}
             if key != "huge_pages" or (key in before and key in after)]
    if changed := differences(before, after, facts):
        warnings.append(f"The machines differ, which can change time and RSS: {changed}")
    if changed := differences(old.versions, new.versions,
                              (name for name in old.versions if name in new.versions)):
        warnings.append(f"The versions differ: {changed}")
    warnings += differing_setups(old, new, settings.pair)
    comparison.verdicts(old, new)
    comparison.failing_newcomers(old, new)
    comparison.faults(old, new)
    comparison.benchmarks(old, new)
    if not settings.pair:
        comparison.audits(Audited.by(old.audits), Audited.by(new.audits))
    if not (comparison.findings.verdicts or comparison.findings.regressions):
        raise Refusal("the results have no case, search, benchmark or extension in common that "
                      "both judged; to compare collectors of different names, give --collectors "
                      "OLD NEW")
    comparison.problems(old, new)
    return comparison.findings


def tell(findings: Findings) -> Iterator[str]:
    for title, lines in (("Regressions", findings.regressions),
                         ("Improvements", findings.improvements),
                         ("Other changes", findings.others),
                         (UNDECIDED, findings.undecided), ("Notes", findings.warnings)):
        if lines:
            yield f"{title}:"
            yield from ("  " + " ".join(line.split()) for line in lines)
            yield ""
    total = len(findings.regressions)
    yield (f"{count(total, 'regression') if total else 'No regression'} in "
           f"{count(findings.verdicts, 'verdict')} and {count(findings.measures, 'measure')}"
           + (f"; {len(findings.failing):,} still failing" if findings.failing else "")
           + (f"; {len(findings.undecided):,} undecided." if findings.undecided else "."))
