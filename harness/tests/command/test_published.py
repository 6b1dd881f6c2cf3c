"""results/ is small, names its commit and agrees with the README, and its commands work.

SWEEPCHECK_RESULTS names another publication. The default run repeats one command for each defect,
and a long one repeats them all.
"""
import json
import os
import re
import shlex
import subprocess
import unittest
from pathlib import Path

from support import IS_LONG, IS_SANITIZED, SOURCE, WORKERS, CommandTest, violations

RESULTS = Path(os.environ.get("SWEEPCHECK_RESULTS", SOURCE / "results"))
RUN = json.loads((RESULTS / "results.json").read_text())
FINDINGS = [finding for audit in RUN.get("audits", []) for finding in audit["findings"]]
README, FIRST_SCREEN = SOURCE / "README.md", 30
TRIES = 3  # a bound on memory may be missed in only some runs


def figures_in(page):
    return {phrase for phrase in re.findall(r"\*\*(.*?)\*\*", " ".join(page.split()))
            if re.search(r"\d", phrase)}


def rows_in(page):
    return {" ".join(row.split()) for row in re.findall(r"(?m)^\|.*[✓○].*", page)}


class Folder(unittest.TestCase):
    def test_it_is_under_4_mb(self):
        self.assertLess(sum(path.stat().st_size for path in RESULTS.rglob("*")), 4_000_000)

    def test_it_names_its_commit(self):
        self.assertRegex(RUN.get("commit", ""), r"^[0-9a-f]{7,}$")
        for page in "README.md", "report.html":
            self.assertTrue(RUN["commit"] in (RESULTS / page).read_text(), page)

    def test_it_names_no_path_of_its_machine(self):
        for path in filter(Path.is_file, RESULTS.rglob("*")):
            found = re.search(r"""[\s"'=](/(home|root|tmp|work)/\S*)""", path.read_text())
            self.assertIsNone(found and found[1], path)

    def test_no_benchmark_has_a_reduced_size(self):
        for source in RUN["sources"]:
            self.assertNotRegex(" ".join(source["arguments"]), r"^bench .*(--quick|size=)")

    def test_the_pages_give_only_commands_that_are_tested(self):
        tested = {each["replay"] for each in violations(RUN) + FINDINGS if "replay" in each}
        given = re.findall(r"Repeat with:\s+```\n(.*)", (RESULTS / "defects.md").read_text())
        self.assertTrue(given)
        self.assertLessEqual(set(given), tested)


class Readme(unittest.TestCase):
    """It gives each figure of the run in bold, in the words of summary.md."""

    def setUp(self):
        self.readme, self.summary = README.read_text(), (RESULTS / "summary.md").read_text()

    def test_each_figure_in_bold_is_published(self):
        self.assertEqual(figures_in(self.readme) - figures_in(self.summary), set())

    def test_each_row_of_outcomes_is_published(self):
        self.assertEqual(rows_in(self.readme) - rows_in(self.summary), set())

    def test_the_first_screen_counts_the_defects(self):
        counts = {figure for figure in figures_in(self.summary) if " defect" in figure}
        self.assertTrue(counts)
        first_screen = "\n".join(self.readme.splitlines()[:FIRST_SCREEN])
        self.assertEqual(counts - figures_in(first_screen), set())


@unittest.skipIf(IS_SANITIZED, "a sanitizer changes what these defects do")
class Commands(CommandTest):
    def repeat(self, words, violation):
        """As scripts/run would at the top of a checkout, once it had built."""
        self.assertEqual(words[0], "scripts/run")
        collector = words[words.index("-c") + 1]
        name = collector.partition(":")[0]
        if not (WORKERS / name).exists():
            self.skipTest(f"{name} is not built")
        for _ in range(TRIES):
            again = self.results(*words[1:], expect=None)
            self.assertNotIn("error", again)
            if violation.get("known_reason") in [each.get("known_reason")
                                                 for each in violations(again)]:
                return
        published, = (each for each in RUN["collectors"] if each["collector"] == collector)
        if again["collectors"][0]["version"] != published["version"]:
            self.skipTest(f"{name} {published['version']} is not the version that is built")
        self.fail(f"it did not show '{violation.get('known_reason', violation['message'])}'")

    def test_each_shows_its_violation_again(self):
        (self.folder / "results").symlink_to(RESULTS)
        commands = {each["replay"]: each for each in violations(RUN)}
        self.assertTrue(commands)
        causes = set()
        for command, violation in sorted(commands.items(), key=lambda each: each[1]["operations"]):
            with self.subTest(command):
                if "trace" in violation:
                    self.assertTrue((RESULTS / violation["trace"]).is_file())
                if IS_LONG or violation.get("known_reason") not in causes:
                    self.repeat(shlex.split(command), violation)
                causes.add(violation.get("known_reason"))

    @unittest.skipUnless((WORKERS / "ruby").exists(), "ruby is not built")
    def test_each_script_of_an_audit_fails_unless_it_is_the_control(self):
        for command in sorted({each["replay"] for each in FINDINGS if "replay" in each}):
            with self.subTest(command):
                control, faulty = (subprocess.run(
                    shlex.split(command) + more, cwd=SOURCE, capture_output=True, text=True,
                    errors="replace", timeout=60) for more in (["control"], []))
                if "cannot load such file" in control.stderr:
                    self.skipTest("its extension is not installed")
                self.assertEqual(control.returncode, 0, control.stderr)
                self.assertNotEqual(faulty.returncode, 0)
