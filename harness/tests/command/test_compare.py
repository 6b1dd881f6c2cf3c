"""sweepcheck compare."""
import sys
import unittest

from made_up_results import MACHINE, ResultsTest, benchmark, case, over_a_bound, search, violation
from support import BUILD, SOURCE

sys.path[:0] = str(SOURCE / "scripts"), str(SOURCE / "scripts/tools")
from compare_rates import MODELS, fates, simulated_trials  # noqa: E402
from report import estimates  # noqa: E402
from report.comparison import compare  # noqa: E402
from report.estimates import Mean  # noqa: E402

estimates.prefix = BUILD
STEADY = [1.0, 1.02, 0.98, 1.01, 0.99]


def scaled(times, factor):
    return [time * factor for time in times]


class Compare(ResultsTest):
    def compare(self, section, old, new, *options, expect):
        return self.sweepcheck("compare", self.write_run("old", **{section: old}),
                               self.write_run("new", **{section: new}), *options,
                               expect=expect).stdout

    def test_which_changes_of_verdict_are_regressions(self):
        states = {"pass": ("pass",), "skip": ("skip",), "vague": ("inconclusive",),
                  "fail": ("fail", violation()), "crash": ("fail", violation("crash")),
                  "known": ("fail", violation(known=True))}
        expected = {"Regressions": ["pass-fail", "pass-known", "skip-fail", "known-fail",
                                    "fail-crash"],
                    "Improvements": ["fail-pass", "known-pass"],
                    "Other changes": ["pass-vague", "pass-skip", "skip-pass", "fail-skip",
                                      "fail-known"]}
        names = sum(expected.values(), ["pass-pass", "fail-fail", "known-known"])
        old, new = ([case(name, *states[name.split("-")[side]]) for name in names]
                    for side in (0, 1))
        listed = {}
        for part in self.compare("cases", old, new, expect=1).split("\n\n")[:-1]:
            title, *lines = part.splitlines()
            listed[title[:-1]] = sorted(line.split()[0] for line in lines)
        self.assertEqual(listed, {title: sorted(each) for title, each in expected.items()})

    def test_strict_fails_when_a_case_is_no_longer_tested(self):
        old = [case("f/a"), case("f/b")]
        for new in ([case("f/a"), case("f/b", "inconclusive")], [case("f/a")]):
            self.assertIn("f/b", self.compare("cases", old, new, expect=0))
            self.compare("cases", old, new, "--strict", expect=1)

    def test_a_new_case_that_fails_is_a_regression(self):
        new = [case("f/a"), case("f/b", "fail", violation())]
        self.assertIn("f/b on gc: not run -> fail", self.compare("cases", new[:1], new, expect=1))

    def test_a_search_regresses_only_on_an_unknown_violation(self):
        self.compare("searches", [search()], [search(violation(known=True))], expect=0)
        self.compare("searches", [search()], [search(violation())], expect=1)

    def test_a_seeded_fault_should_stay_caught(self):
        caught = [case("f/a", "fail", violation(), collector="gc:fault=leak")]
        missed = [case("f/a", collector="gc:fault=leak")]
        self.compare("cases", missed, caught, "--planted", "gc:*", expect=0)
        self.compare("cases", caught, missed, "--planted", "gc:*", expect=1)

    def test_no_option_of_a_collector_inverts_the_comparison(self):
        good = [case("f/a", collector="gc:fault=off")]
        bad = [case("f/a", "fail", violation(), collector="gc:fault=off")]
        self.compare("cases", good, bad, expect=1)
        self.compare("cases", bad, good, expect=0)

    def test_a_missed_bound_is_told_from_a_defect(self):
        bound = [case("f/a", "fail", over_a_bound())]
        refused = [case("f/a", "fail", over_a_bound(rule="memory.limit"))]
        self.assertIn("pass -> over a bound", self.compare("cases", [case("f/a")], bound, expect=1))
        self.assertIn("a new violation", self.compare("cases", bound, refused, expect=1))
        self.assertIn("1 still failing", self.compare("cases", bound, bound, expect=0))

    def test_whatever_newly_fails_a_run_is_a_regression(self):
        def experiment(outcome):
            return {"collector": "gc", "experiment": "e", "variant": "v", "outcome": outcome}

        def crashes(**more):
            return case("f/a", "fail", violation(), violation("crash", **more))

        for old, new in (
                ({}, {"benchmarks": [benchmark([], outcome="fail")]}),
                ({}, {"experiments": [experiment("fail")]}),
                ({"experiments": [experiment("pass")]}, {"experiments": [experiment("fail")]}),
                ({}, {"untested": [{"message": "every case of g was inconclusive on gc"}]}),
                ({"searches": [search(conclusive=9)]}, {"searches": [search(conclusive=0)]}),
                ({"cases": [crashes(known=True)]}, {"cases": [crashes()]})):
            with self.subTest(new):
                self.sweepcheck("compare", self.write_run("a", **{"cases": [case("f/a")], **old}),
                                self.write_run("b", **{"cases": [case("f/a")], **new}), expect=1)

    def test_within_a_run_only_the_new_collectors_gaps_count(self):
        self.write_run("a", cases=[case("f/a"), case("f/a", collector="gc:x=1")],
                       untested=[{"message": "every case of g on gc:x=1 was inconclusive"}])
        self.sweepcheck("compare", "a", expect=1)
        self.sweepcheck("compare", "a", "--collectors", "gc:x=1", "gc")

    def test_it_notes_other_environments_and_displaced_failures(self):
        self.write_run("a", cases=[case("f/a")], collectors=[{"collector": "gc"}])
        self.write_run("b", cases=[case("f/a")], displaced=[{"message": "lost a child"}],
                       collectors=[{"collector": "gc", "environment": {"HEAP": "1g"}}])
        self.assertRegex(self.sweepcheck("compare", "a", "b").stdout,
                         "(?s)environments of gc differ: nothing set -> HEAP=1g.*lost a child")

    def test_across_runs_a_rise_that_drift_could_explain_is_undecided(self):
        old, new = [benchmark(STEADY * 4)], [benchmark(scaled(STEADY * 4, 1.12))]
        self.assertIn("1 undecided", self.compare("benchmarks", old, new, expect=0))
        self.compare("benchmarks", old, new, "--strict", expect=1)
        self.compare("benchmarks", old, new, "--drift", "1", expect=1)

    def test_merged_runs_are_not_taken_for_one(self):
        for name, factor in (("a", 1), ("b", 1.12)):
            self.write_run(name, command="bench",
                           benchmarks=[benchmark(scaled(STEADY, factor), name)])
        self.sweepcheck("report", "a", "b", "-f", "json", "-o", "both")
        self.assertIn("1 undecided", self.sweepcheck("compare", "both").stdout)

    def test_time_and_rss(self):
        old = [benchmark(STEADY)]
        for new, status, words in (
                (benchmark(scaled(STEADY, 1.2)), 1, "CPU time +20.0%"),
                (benchmark(STEADY, rss=12 << 20), 1, "Peak RSS +20.0%"),
                (benchmark(scaled(STEADY, 0.8)), 0, "Improvements"),
                (benchmark(scaled(STEADY, 1.05)), 0, "No regression in 1 verdict and 2 measures."),
                (benchmark([0.5, 3, 0.7, 2, 1]), 0, "Too noisy"),
                (benchmark(scaled(STEADY[:4], 1.2) + [3]), 1, "CPU time +2"),
                (benchmark(STEADY[:4] + [3]), 0, "No regression"),
                (benchmark([2]), 0, "one sample"),
                (benchmark([], outcome="fail", reason="wrong answer"), 1, "wrong answer")):
            with self.subTest(words):
                self.assertIn(words, self.compare("benchmarks", old, [new], expect=status))
        self.compare("benchmarks", old, [benchmark(scaled(STEADY, 1.05))], "--threshold", "3",
                     "--drift", "0", expect=1)

    def test_interleaving_cancels_noise_that_both_collectors_share(self):
        drifting = [1, 2, 1.4, 3, 0.8]
        slower = [1.2 * time * noise for time, noise in zip(drifting, STEADY)]
        self.compare("benchmarks", [benchmark(drifting)], [benchmark(slower)], expect=0)
        self.write_run("one", benchmarks=[benchmark(drifting, "a"), benchmark(slower, "b")])
        self.assertIn("From a to b", self.sweepcheck("compare", "one", expect=1).stdout)
        self.assertIn("Improvements",
                      self.sweepcheck("compare", "one", "--collectors", "b", "a").stdout)

    def test_it_says_when_the_machines_differ(self):
        self.write_run("a", benchmarks=[benchmark(STEADY)])
        self.write_run("b", benchmarks=[benchmark(STEADY)], machine={**MACHINE, "cores": 64})
        self.assertRegex(self.sweepcheck("compare", "a", "b").stdout,
                         "machines differ.*cores 2 -> 64")
        self.assertNotIn("machines", self.sweepcheck("compare", "a", "a").stdout)

    def test_what_cannot_be_compared_is_no_pass(self):
        self.write_run("a", benchmarks=[benchmark(STEADY)])
        self.write_run("resized", benchmarks=[benchmark(STEADY, size=6)])
        self.write_run("cut", benchmarks=[benchmark(STEADY)], complete=False)
        self.write_run("part", benchmarks=[benchmark(STEADY)], shard={"index": 1, "count": 2})
        self.write_run("skipped", benchmarks=[benchmark([], outcome="skip")])
        self.write_run("unended", benchmarks=[benchmark(STEADY)], exit_status=None)
        self.write_run("failed", benchmarks=[benchmark(STEADY)], exit_status=1)
        self.write_run("error", error="no such worker", complete=False, exit_status=None)
        for arguments, cause in ((["resized"], "in common"), (["cut"], "stopped early"),
                                 (["skipped"], "both judged"), (["unended"], "stopped early"),
                                 (["failed"], "status 1"), (["error"], "no such worker"),
                                 (["--collectors", "gc", "gc"], "with themselves"),
                                 (["part"], "2/2 is missing"), ([], "1 collector, not two"),
                                 (["a", "--measure", "cpu"], "no sample has"),
                                 (["--collectors", "gc", "x"], "no collector 'x'")):
            self.assertIn(cause, self.sweepcheck("compare", "a", *arguments, expect=2).stderr)


class ErrorRates(unittest.TestCase):
    def test_false_alarms_stay_under_one_in_twenty(self):
        for model, is_interleaved in (("noisy", True), ("skewed", False),
                                      ("drift 5%, apart", False)):
            with self.subTest(model):
                trials = simulated_trials(MODELS[model], 5, is_interleaved, 2000, seed=0)
                self.assertLessEqual(sum(bool(compare(*each).regressions) for each in trials), 100)

    def test_a_slowdown_is_caught_within_a_run_and_seldom_missed_across_two(self):
        for is_interleaved, wanted in ((True, {"caught"}), (False, {"caught", "undecided"})):
            trials = simulated_trials(MODELS["quiet"], 5, is_interleaved, 200, seed=0)
            self.assertGreaterEqual(sum(fate in wanted for trial in trials
                                        for fate in fates(trial, "cpu_s", 1.2, 1)), 190)


class Estimates(unittest.TestCase):
    def test_each_call_into_c(self):
        mean = Mean.of([11, 12, 13, 14, 15])
        self.assertEqual(mean, Mean(13, 0.5 ** 0.5, 4))
        self.assertAlmostEqual(mean.margin / mean.error, 2.776, places=3)
        self.assertAlmostEqual(Mean(1, 1, 2).ceiling, 3.920, places=3)
        self.assertAlmostEqual(Mean(-2, 2, 1).p_value(-1), 0.25)
        self.assertEqual(Mean(1, 0, 4).p_value(1), 0)
        self.assertEqual(Mean.of([3]).margin, 0)

    def test_welchs_degrees_of_freedom(self):
        self.assertEqual(Mean.of([1, 2, 3]).minus(Mean.of([4, 5, 6])).freedom, 4)
        self.assertEqual(Mean.of([1, 2, 3]).minus(Mean.of([5] * 9)).freedom, 2)
