#!/usr/bin/env python3
"""Runs the tests of Debian's Ruby extensions with and without an audit, and prints a table.

It fails if the audit changes a suite's results, or has a finding that no script in
harness/audit/ruby/defects confirms. The suites are in audit_suites/suites.txt.
"""
import json
import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, command_in, parser_with_build, results_in, run

CONFIRMED = ROOT / "harness/audit/ruby/defects/confirmed.txt"
SUITES = ROOT / "scripts/tools/audit_suites"
OFFLINE = ["unshare", "--net", "--map-root-user"]
TEST_TOOLS = ["dpkg-dev", "ruby", "ruby-minitest", "ruby-minitest-focus", "ruby-minitest-reporters",
              "ruby-rspec", "ruby-simplecov", "ruby-test-unit"]
UNSTEADY = ["stackprof"]  # its timers fail a test now and then, with no audit too
WALL_SECONDS = 300
STRESS_RATIO, STRESS_SECONDS = 25, 30
COUNTS = re.compile(r"^(\d+) (?:runs|tests|examples?),.*", re.M)


@dataclass
class Suite:
    name: str
    package: str
    runner: str
    words: list[str]

    def command(self, folder: Path, prelude: str = "") -> list[str]:
        """The prelude runs once the tests are loaded, if the runner is `load` or `own`."""
        def matches(patterns: list[str]) -> set[str]:
            return {f"./{path.relative_to(folder)}" for glob in patterns
                    for path in folder.glob(glob)}
        options = [word for word in self.words if word[0] == "-"]
        settings = [word for word in self.words if re.match(r"[A-Z_]+=", word)]
        globs = set(self.words) - {*options, *settings}
        files = sorted(matches([glob for glob in globs if glob[0] != "!"]) -
                       matches([glob[1:] for glob in globs if glob[0] == "!"]))
        if not files:
            sys.exit(f"{folder} has none of the tests of {self.name}")
        if self.runner == "rspec":
            words = ["rspec", "-I.", "--options=/dev/null", "--seed=1", *options, *files]
        elif self.runner == "core":
            words = ["ruby", "test/runner.rb", "--seed=1", "-q", *options, *files]
        else:
            words = ["ruby", "-I.", "-Itest", *(f"-r{file}" for file in files), "-e", prelude,
                     "--", *options]
        return ["env", *settings, *words]


@dataclass
class Outcome:
    seconds: float
    status: int
    tests: str
    counts: str


def read_suites() -> list[Suite]:
    lines = (SUITES / "suites.txt").read_text().replace("\\\n", " ").splitlines()
    rows = filter(None, (shlex.split(line, comments=True) for line in lines))
    return [Suite(name, package, runner, words) for name, package, runner, *words in rows]


def source_options(folder: Path) -> list[str]:
    """Options that give apt an index of Debian's sources in `folder`, and leave the system's be."""
    options = ["-qq", f"-oDir::Etc::sourcelist={folder}/sources.list", "-oDir::Etc::sourceparts=-",
               f"-oDir::State::lists={folder}/lists", f"-oDir::Cache={folder}"]
    if not list(folder.glob("lists/*Sources*")):
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        sources = run("apt-get", "indextargets", "--format",
                      "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)", "Identifier: Packages",
                      "Label: Debian")
        (folder / "sources.list").write_text(sources)
        run("apt-get", *options, "update")
    return options


def fetch_tests(package: str, work: Path) -> Path:
    folder = work / "sources" / package
    if not folder.exists():
        partial = work / "partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        run("env", "-C", partial, "apt-get", *source_options(work / "apt"), "source", package)
        unpacked, = (path for path in partial.iterdir() if path.is_dir())
        # The tests are to load the installed code.
        shutil.rmtree(unpacked / "lib", ignore_errors=True)
        folder.parent.mkdir(exist_ok=True)
        unpacked.rename(folder)
    return folder


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], folder: Path, log: Path) -> Outcome:
    started = children_seconds()
    with log.open("w") as output:
        status = subprocess.run(
            [*OFFLINE, "timeout", "--kill-after=5", str(WALL_SECONDS), *command], cwd=folder,
            stdin=subprocess.DEVNULL, stdout=output, stderr=output,
            env=os.environ | {"LC_ALL": "C.UTF-8", "TZ": "UTC", "SEED": "1"}).returncode
    seconds = children_seconds() - started
    summaries = list(COUNTS.finditer(log.read_text(errors="replace")))
    if not summaries:
        return Outcome(seconds, status, "", "")
    # Some tests make as many assertions as time or chance allows.
    return Outcome(seconds, status, summaries[-1][1],
                   re.sub(r" \d+ assertions,", "", summaries[-1][0]))


def stress_ratio(suite: Suite, folder: Path, audited: Outcome, log: Path) -> str:
    limit = min(int(STRESS_RATIO * audited.seconds) + 1, STRESS_SECONDS)
    stressed = measure(["prlimit", f"--cpu={limit}", *suite.command(folder, "GC.stress = true")],
                       folder, log)
    return f"{'' if stressed.counts else 'over '}{stressed.seconds / audited.seconds:.0f}"


def save_accepted(suite: Suite, audited: Outcome, out: Path) -> None:
    """Writes accepted.json, for publishing. No one suite shows all of CONFIRMED, and its tests
    fail as they do without the audit, so neither counts against it."""
    results = results_in(out)
    if re.fullmatch(r"the command failed with status \d+", results.get("error", "")):
        del results["error"]
    if "error" not in results:
        results.update(stale=[], complete=True, exit_status=0)
    results["audits"][0]["suite"] = f"{suite.name}, from Debian's {suite.package}: {audited.counts}"
    (out / "accepted.json").write_text(json.dumps(results))


def sweep(suite: Suite, build: Path, work: Path, with_stress: bool) -> tuple[float, list[str]]:
    """Prints the suite's row. Returns the audit's slowdown, and what is wrong."""
    out = work / "runs" / suite.name
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    folder = SUITES if suite.runner == "own" else fetch_tests(suite.package, work)
    command = suite.command(folder)
    plain = measure(command, folder, out / "plain.log")
    audited = measure([str(command_in(build)), "audit", "--out", str(out), "--known-failures",
                       str(CONFIRMED), "--", *command], folder, out / "audited.log")
    audit = results_in(out)["audits"][0] if (out / "results.json").exists() else {}
    findings = audit.get("findings", [])
    problems = [f"not confirmed: {finding['signature']}" for finding in findings
                if not finding["known"]]
    if not plain.tests or plain.tests == "0":
        problems.append("no test ran")
    elif audited.tests != plain.tests or (audited.counts != plain.counts and
                                          suite.name not in UNSTEADY):
        problems.append(f"'{plain.counts}' became '{audited.counts}'")
    owned = run("dpkg-query", "--listfiles", suite.package).splitlines()
    extensions = [extension for extension in audit.get("extensions", [])
                  if extension["path"] in owned and extension["methods_called"]]
    if not extensions:
        problems.append(f"nothing of {suite.package} was audited")
    if not problems:
        save_accepted(suite, audited, out)
    ratio = audited.seconds / plain.seconds
    cells = [suite.name, plain.tests, len(findings), len(audit.get("suspicions", [])),
             f"{plain.seconds:.2f}", f"{ratio:.2f}"]
    if with_stress:
        cells.append(stress_ratio(suite, folder, audited, out / "stressed.log"))
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return ratio, [f"{suite.name}: {problem} (see {out})" for problem in problems]


def main() -> None:
    parser = parser_with_build(__doc__)
    parser.add_argument("--work", type=lambda text: Path(text).resolve(), metavar="DIR",
                        default=ROOT / "build-audit-sweep", help="for the tests and the logs")
    parser.add_argument("--packages", action="store_true", help="only list what must be installed")
    parser.add_argument("--stress", action="store_true", help="also run the tests with GC.stress")
    parser.add_argument("names", nargs="*", metavar="SUITE", help="default: all")
    options = parser.parse_args()
    known = {suite.name: suite for suite in read_suites()}
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no suite {min(unknown)}")
    suites = [known[name] for name in options.names or known]
    if options.packages:
        print(*TEST_TOOLS, *sorted({suite.package for suite in suites}), sep="\n")
        return
    if options.stress and any(suite.runner in ("rspec", "core") for suite in suites):
        parser.error("--stress takes only suites whose runner is 'load' or 'own'")
    columns = ["Suite", "Tests", "Findings", "Suspicions", "Plain CPU s", "Audited over plain",
               *["Stressed over audited"] * options.stress]
    print("|", " | ".join(columns), "|\n|---" + "|--:" * (len(columns) - 1) + "|")
    results = [sweep(suite, options.build, options.work, options.stress) for suite in suites]
    ratios = [ratio for ratio, _ in results]
    print(f"\nAudited over plain: median {statistics.median(ratios):.2f}, most {max(ratios):.2f}")
    if problems := [problem for _, some in results for problem in some]:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
