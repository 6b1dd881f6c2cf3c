"""run and list: outcomes, output, the results folder and bad input."""
import os
import pty
import shlex
import shutil
import subprocess

from support import SWEEPCHECK, violations
from unruly import KEEPS_CHILD, WORKER, UnrulyTest, doing


class Outcomes(UnrulyTest):
    def test_a_sound_collector_passes_or_skips_with_a_reason(self):
        results = self.results("run", "-c", WORKER, "mocks")
        cases = {entry["case"]: entry for entry in results["cases"]}
        self.assertEqual(list(cases), sorted(cases))
        skipped = cases.pop("mocks/needs-steps")
        self.assertEqual((skipped["outcome"], skipped["reason"]),
                         ("skip", "needs incremental steps"))
        for entry in cases.values():
            self.assertEqual((entry["outcome"], entry["collector"]), ("pass", str(WORKER)))
            self.assertGreater(entry["peak_rss_bytes"], 100_000)
        self.assertEqual(cases[KEEPS_CHILD]["variants"], 4)
        self.assertEqual(cases["mocks/raw-store"]["expected_losses"], 2)
        self.assertEqual((results["tool"], results["format"], results["complete"]),
                         ("sweepcheck", 1, True))
        self.assertEqual(results["collectors"][0]["version"], "1.2.3")

    def test_the_budget_samples_and_thorough_does_not(self):
        for arguments, expected in [([], (10, True)), (["--variants", 25], (25, True)),
                                    (["--thorough"], (40, False))]:
            entry = self.case("nothing", *arguments, name="many-variants")
            self.assertEqual((entry["variants"], entry["sampled"]), expected)

    def test_the_other_variants_run_after_a_violation(self):
        entry = self.case("drop-barrier", expect=1)
        (violation,) = entry["violations"]
        self.assertEqual((entry["outcome"], entry["variants"]), ("fail", 4))
        self.assertEqual([violation[key] for key in ("kind", "shape", "path", "count", "known")],
                         ["premature-sweep", "box", "put", 2, False])

    def test_a_case_that_always_fails_stops_early(self):
        violation = self.violation("crash", "--thorough", name="many-variants")
        self.assertEqual(violation["count"], 32)

    def test_fail_fast_leaves_the_results_incomplete(self):
        results = self.results("run", "-c", doing("drop-barrier"), "mocks", "-j1", "--fail-fast",
                               expect=1)
        self.assertEqual((len(results["cases"]), results["complete"]), (1, False))

    def test_a_mistake_that_never_shows_is_inconclusive(self):
        entry = self.case("never-lose", name="mocks/raw-store", expect=1)
        self.assertEqual(entry["outcome"], "inconclusive")
        self.assertIn("without its barrier", entry["reason"])

    def test_only_a_whole_inconclusive_family_fails_unless_strict(self):
        command = ("run", "-c", doing("only-majors"), KEEPS_CHILD)
        self.assertIn("every case of mocks", self.sweepcheck(*command, expect=1).stdout)
        self.sweepcheck(*command, "only-major")
        self.sweepcheck(*command, "only-major", "--strict", expect=1)

    def test_a_crash_after_the_programs_own_mistake_is_no_violation(self):
        self.assertEqual(self.case("crash-if-raw", name="mocks/raw-store")["expected_losses"], 2)

    def test_a_crash_after_an_earlier_variants_mistake_is_tried_again(self):
        entry = self.case("crash-after-raw", name="mocks/raw-then-right")
        self.assertEqual((entry["outcome"], entry["variants"]), ("pass", 6))


class Output(UnrulyTest):
    def test_a_bug_is_told_once_and_its_command_repeats_it(self):
        told = self.sweepcheck("run", "-c", doing("drop-barrier"), "keeps-child*", "--out",
                               "it's é", expect=1).stdout
        self.assertEqual(told.count("was reclaimed while"), 1)
        self.assertRegex(told, r"mocks +2 FAIL")
        self.assertRegex(told, r"also in +mocks/keeps-child")
        (command,) = [line.partition("repeat with")[2] for line in told.splitlines()
                      if "repeat with" in line]
        again = self.results(*shlex.split(command)[1:], expect=1)
        self.assertEqual([each["path"] for each in violations(again)], ["put"])

    def on_terminal(self, **variables):
        ours, theirs = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        subprocess.run([SWEEPCHECK, "run", "-c", doing("dawdle"), "many-variants"], check=True,
                       cwd=self.folder, env=environment, stdout=theirs, stderr=theirs)
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as screen:
            while b"results.json" not in shown:
                shown += screen.read(4096)
        return shown.decode()

    def test_colour_and_progress_are_for_terminals(self):
        shown = self.on_terminal()
        self.assertIn("\033[32m1 pass", shown)
        self.assertIn("0 of 1 cases", shown)
        self.assertNotIn("\033", self.on_terminal(NO_COLOR="1"))
        piped = self.sweepcheck("run", "-c", doing("dawdle"), "many-variants")
        self.assertNotIn("\033", piped.stdout)
        self.assertEqual(piped.stderr, "")

    def test_list_gives_names_first(self):
        listed = self.sweepcheck("list", "cases", "-c", WORKER, "mocks/keeps-*").stdout
        self.assertEqual([line.split()[0] for line in listed.splitlines()],
                         [KEEPS_CHILD, "mocks/keeps-child-again"])
        offers = self.sweepcheck("list", "offers", "-c", WORKER).stdout
        for row in (r"\| generations +\| yes ", r"\| compaction +\| - ", "paths: set, put, raw"):
            self.assertRegex(offers, row)


class Installed(UnrulyTest):
    """A copy of the command, with one worker beside it and one that is absent."""

    def installed(self, *arguments):
        return subprocess.run([self.folder / "bin/sweepcheck", *arguments], cwd=self.folder,
                              capture_output=True, text=True)

    def setUp(self):
        super().setUp()
        workers = self.folder / "libexec/sweepcheck"
        workers.mkdir(parents=True)
        (self.folder / "bin").mkdir()
        shutil.copy(SWEEPCHECK, self.folder / "bin")
        (workers / "toy").symlink_to(WORKER)
        (workers / "gone.absent").write_text("libgone-dev\n")

    def test_without_c_each_mode_runs(self):
        self.assertEqual(self.installed("run", KEEPS_CHILD, "--out", "out").returncode, 0)
        self.assertEqual([entry["collector"] for entry in self.saved()["cases"]],
                         ["toy", "toy:mode=second"])

    def test_one_that_comes_on_request_runs_only_when_named(self):
        workers = self.folder / "libexec/sweepcheck"
        (workers / "heavy").symlink_to(WORKER)
        for name in "heavy", "gone":
            (workers / f"{name}.on-request").touch()
        for arguments, collectors in ([], ["toy", "toy:mode=second"]), (["-cheavy"], ["heavy"]):
            self.installed("run", KEEPS_CHILD, "--out", "out", *arguments)
            self.assertEqual([entry["collector"] for entry in self.saved()["cases"]], collectors)
        self.assertRegex(self.installed("list", "collectors").stdout,
                         r"gone +absent: 'scripts/run run -c gone'.*\nheavy +1.2.3.*only with -c")
        done = self.installed("run", "-c", "gone:gc=any")
        self.assertEqual(done.returncode, 2)
        self.assertIn("libgone-dev and build with -DSWEEPCHECK_EXTRA_ADAPTERS=gone", done.stderr)

    def test_an_absent_collector_names_its_package(self):
        self.assertRegex(self.installed("list", "collectors").stdout,
                         r"gone +absent.*libgone-dev.*\ntoy +1.2.3")
        done = self.installed("run", "-c", "gone")
        self.assertEqual(done.returncode, 2)
        self.assertIn("libgone-dev", done.stderr)
        self.assertIn("'tyo'; the nearest is 'toy'", self.installed("run", "-c", "tyo").stderr)


class BadInput(UnrulyTest):
    def test_an_unknown_word_gets_the_nearest(self):
        for arguments, word, nearest in [
                (["rnu"], "rnu", "run"),
                (["list", "case"], "case", "cases"),
                (["run", "--thorugh"], "--thorugh", "--thorough"),
                (["run", "-c", WORKER, "mocks/keep-child"], "mocks/keep-child", KEEPS_CHILD),
                (["run", "-c", WORKER, "mocks", "moks"], "moks", "mocks"),
                (["run", "-c", doing("spinn")], "spinn", "spin"),
                (["run", "-c", f"{WORKER}:dose=spin"], "dose", "does")]:
            self.refused(*arguments, saying=[f"'{word}'", f"the nearest is '{nearest}'"])
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_worker_without_its_option_is_told_so(self):
        for command in "run", "doctor":
            self.refused(command, "-c", WORKER, WORKER, saying=["put -c before"])

    def test_help_takes_a_command(self):
        self.assertEqual(self.sweepcheck("help", "run").stdout,
                         self.sweepcheck("run", "--help").stdout)

    def test_a_bad_number_names_its_option(self):
        for option, value in [("-j", "0"), ("-j", "two"), ("--timeout", "-1"), ("--timeout", "nan"),
                              ("--memory-limit", "3T"), ("--variants", "0")]:
            self.refused("run", option, value, saying=[option, f"'{value}'"])

    def test_other_files_in_the_folder_are_safe(self):
        trace = self.folder / "out" / self.violation("drop-barrier")["trace"]
        trace.write_text("edited")
        self.assertNotEqual(self.operations(self.violation("drop-barrier")), [])
        self.assertEqual(trace.read_text(), "edited")
        self.assertEqual(len(list(trace.parent.iterdir())), 2)

        foreign = self.folder / "out/results.json"
        foreign.write_text('{"format": 1}')
        self.refused("run", "-c", WORKER, "--out", "out", saying=["not written by sweepcheck"])
        self.assertEqual(foreign.read_text(), '{"format": 1}')
        self.refused("run", "-c", WORKER, "--out", foreign / "below", saying=["cannot make"])
