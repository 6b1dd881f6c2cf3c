"""Knocks out one call at a time, and finds what notices."""
import argparse
import re
import sys
import time
from pathlib import Path
from typing import Iterator, NamedTuple

from .. import Refusal, estimates
from ..loading import clean, load
from ..results import unexpected
from . import originals, programs, sites
from .sites import Site

CAUGHT, CAUGHT_BY_FUZZ, SURVIVED = "caught", "caught by fuzz", "survived"
SAME_CODE, NO_BUILD, NO_VERDICT = "same code", "did not build", "no verdict"
# A build may run what it has built, and so hang for want of a barrier.
LEAST_BUILD_SECONDS, BUILD_SLOWDOWN = 600, 20


class Outcome(NamedTuple):
    name: str
    detail: str = ""
    collector: str = ""
    case: str = ""
    kind: str = ""
    trace: str = ""

    @property
    def is_caught(self) -> bool:
        return self.name in (CAUGHT, CAUGHT_BY_FUZZ)

    def __str__(self) -> str:
        words = f"caught by {self.case}" if self.case else self.name
        return f"{words}: {self.detail}" if self.detail else words


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.build_seconds: float | None = None
        self.untouched_code = ""
        self.untouched_folder: Path = options.out / "untouched"

    def build(self, folder: Path) -> str | None:
        """The fingerprint of what was built."""
        command = ["/bin/sh", "-c", self.options.build]
        if programs.run(command, folder / "build.log", self.build_seconds) != 0:
            return None
        return programs.fingerprint(self.options.collector, self.options.library)

    def build_untouched(self) -> str:
        if code := self.build(self.untouched_folder):
            return code
        log = self.untouched_folder / "build.log"
        ending = "; ".join(originals.read(log).splitlines()[-3:])
        raise Refusal(f"the build fails with no call knocked out (see {log}): {ending}")

    def sweepcheck(self, folder: Path, command: str, collectors: list[str], *words: str) -> Outcome:
        """Only a violation that is not a known failure is a catch."""
        out = folder / command
        shared = [f"--{name.replace('_', '-')}={value}"
                  for name in ("jobs", "timeout", "memory_limit", "known_failures")
                  if (value := getattr(self.options, name)) is not None]
        for earlier in out.glob("*.json"):
            earlier.unlink()
        status = programs.run([estimates.prefix / "bin/sweepcheck", command, "--no-shrink",
                               f"--out={out}", *(f"--collector={each}" for each in collectors),
                               *shared, *words], folder / f"{command}.log")
        if status == 0:
            return Outcome(SURVIVED)
        if (out / "results.json").exists():
            results = load(out / "results.json")
            for entry in results.get("cases", []) + results.get("searches", []):
                for violation in unexpected(entry):
                    trace = str(out / violation["trace"]) if "trace" in violation else ""
                    return Outcome(CAUGHT_BY_FUZZ if command == "fuzz" else CAUGHT, "",
                                   entry["collector"], str(entry.get("case", "")),
                                   violation["kind"], trace)
            problems = results.get("stale", []) + results.get("untested", [])
            if cause := results.get("error") or "; ".join(each["message"] for each in problems):
                return Outcome(NO_VERDICT, cause)
        ending = originals.read(folder / f"{command}.log").strip().rpartition("\n")[2]
        return Outcome(NO_VERDICT, f"{command} exited with {status}: {ending}")

    def test(self, folder: Path) -> Outcome:
        options = self.options
        by_cases = self.sweepcheck(folder, "run", options.collector, "--fail-fast", "--",
                                   *options.cases)
        if by_cases.is_caught or not options.fuzz:
            return by_cases
        by_fuzz = self.sweepcheck(folder, "fuzz", options.collector, "--fail-fast", "--seed=1",
                                  f"--time={options.fuzz}")
        return by_fuzz if by_fuzz.is_caught or by_cases.name == SURVIVED else by_cases

    def check_untouched(self, files: list[Path]) -> None:
        began = time.monotonic()
        self.untouched_code = self.build_untouched()
        for file in files:
            file.touch()
        if self.build_untouched() != self.untouched_code:
            raise Refusal("two builds of the untouched source gave different code, so a knock-out "
                          "could not be told from no change")
        self.build_seconds = max(LEAST_BUILD_SECONDS, BUILD_SLOWDOWN * (time.monotonic() - began))
        outcome = self.test(self.untouched_folder)
        if outcome.name != SURVIVED:
            cause = outcome.detail or f"{outcome.kind} in {outcome.case or 'fuzz'}"
            raise Refusal(f"the untouched build does not pass ({cause}); see the logs in "
                          f"{self.untouched_folder}, and mend that or list it as a known failure")

    def folder_of(self, site: Site) -> Path:
        name = re.sub(r"[^\w.]+", "-", f"{site.file}-{site.function}-{site.call}").strip(".-")
        return Path(self.options.out, "sites", name[-200:])

    def knock_out(self, site: Site, source: str, template: str | None) -> Outcome:
        folder = self.folder_of(site)
        if sys.stdout.isatty():  # a file's rows come only once all its calls have been tried
            print(f"{clean(site.place)[-60:]} ...\x1b[K", end="\r", flush=True)
        for replacement in sites.replacements(site, template):
            with originals.changed(site.file, source, sites.without(site, source, replacement)):
                code = self.build(folder)
                if code:
                    return Outcome(SAME_CODE) if code == self.untouched_code else self.test(folder)
        return Outcome(NO_BUILD, f"see {folder / 'build.log'}")

    def confirm(self, site: Site, outcome: Outcome) -> Outcome:
        """A search that is bounded by time may get further than it did on the untouched build, and
        find a bug that has nothing to do with the knock-out."""
        if not outcome.trace:
            return outcome
        again = self.sweepcheck(self.folder_of(site), "replay", [outcome.collector], "--quiet",
                                "--", outcome.trace)
        if again.is_caught:
            return Outcome(NO_VERDICT, f"{outcome.trace} fails on the untouched build too")
        return outcome

    def judge_file(self, source: str,
                   templates: dict[Site, str | None]) -> Iterator[tuple[Site, Outcome]]:
        """The untouched source is built again after each file. A build that missed the return of
        one file would otherwise carry its last knock-out into the trials of the next."""
        outcomes = {site: self.knock_out(site, source, template)
                    for site, template in templates.items()}
        if self.build_untouched() != self.untouched_code:
            raise Refusal(f"the code did not go back when {next(iter(outcomes)).file} did; does "
                          "the build know all that depends on that file?")
        for site, outcome in outcomes.items():
            yield site, self.confirm(site, outcome)
