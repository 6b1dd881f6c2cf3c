"""What a gate reads is this command's own verdict, and the collector gets no blame for the rest."""
import json
import os
import resource

from support import IS_SANITIZED, MOCKS, violations
from toy import FOLLOWS_NO_POINTERS, NO_BARRIER, SKIPS_LAST_SLOT, ToyTest, before_collecting
from unruly import KEEPS_CHILD, WORKER, UnrulyTest, doing, wait_until

GREEN = ("run", "-c", WORKER, KEEPS_CHILD)
RED = ("run", "-c", doing("drop-barrier"), KEEPS_CHILD)


class SharedFolder(UnrulyTest):
    def check(self, expect):
        return self.sweepcheck("report", "out", "--check", "-f", "json", "-o", "page",
                               expect=expect)

    def test_an_error_at_start_up_takes_the_place_of_green_results(self):
        for mistake in ("-c", "./missing"), ("--thorugh",), ("-j",), ("--known-failures", "none"):
            with self.subTest(mistake):
                self.results(*GREEN)
                self.check(0)
                self.sweepcheck(*GREEN, "-o", "out", *mistake, expect=2)
                self.assertFalse(self.saved()["complete"])
                self.check(1)

    def test_help_leaves_them_alone(self):
        results = self.results(*GREEN)
        self.sweepcheck("run", "--out=out", "--help")
        self.assertEqual(self.saved(), results)

    def test_a_failure_outlasts_other_commands_until_it_is_answered(self):
        worker = self.program(f"#!/bin/sh\nexec '{WORKER}' \"$@\"\n")
        search = ("fuzz", "-c", worker, "--seed", 1, "--programs", 3)
        self.results(*search)
        (self.folder / "known").write_text("")
        red = (*RED, "--known-failures", "known")
        self.results(*red, expect=1)
        for command in search, GREEN:
            (displaced,) = self.results(*command)["displaced"]
            self.assertEqual(self.saved(displaced["file"])["exit_status"], 1)
            self.check(1)
        (self.folder / "known").write_text(f"premature-sweep case={KEEPS_CHILD} versions=.. -- r")
        self.assertEqual(self.results(*red)["displaced"], [])
        self.assertEqual(list(self.folder.glob("out/failed-*")), [])
        self.check(0)

    def test_commands_at_the_same_time_take_turns(self):
        with self.running("run", "-c", doing("block"), KEEPS_CHILD, "--timeout", 1, "--no-shrink"):
            wait_until(self.pids)
            self.assertIn("waiting", self.sweepcheck(*GREEN, "--out", "out").stderr)
        self.check(1)


class Bisection(ToyTest):
    def test_only_the_violation_that_the_trace_was_saved_for_is_bad(self):
        self.toy(SKIPS_LAST_SLOT)
        found = violations(self.results("fuzz", "-c", "./worker", "--seed", 1, "--fail-fast",
                                        expect=1))
        trace = (self.folder / "out" / found[0]["trace"]).rename(self.folder / "bug.trace")
        for edits, status in [([SKIPS_LAST_SLOT], 1), ([], 0), ([NO_BARRIER], 0),
                              ([FOLLOWS_NO_POINTERS], 125), ([before_collecting("abort();")], 125)]:
            with self.subTest(edits):
                self.toy(*edits)
                self.sweepcheck("replay", "--bisect", trace, expect=status)


class Limits(ToyTest):
    def under(self, flag, kibibytes, *arguments, expect=0):
        if IS_SANITIZED:
            self.skipTest("ASan reserves terabytes")
        return self.sweepcheck(*arguments, "--out", "out", "-j2", expect=expect,
                               preexec_fn=lambda: resource.setrlimit(flag, (kibibytes << 10,) * 2))

    def test_a_sound_collector_passes_under_a_limit_that_leaves_it_room(self):
        self.under(resource.RLIMIT_AS, 2_000_000, "run", "-c", "refgc", "memory-is-given-back")
        self.under(resource.RLIMIT_AS, 600_000, "run", "-c", self.toy(), "barrier")
        self.under(resource.RLIMIT_FSIZE, 20_000, "run", "-c", "./worker", "barrier")

    def test_a_limit_that_leaves_none_is_named(self):
        told = self.under(resource.RLIMIT_FSIZE, 100, "run", "-c", WORKER, expect=2).stderr
        self.assertIn("ulimit -f of 100 KiB", told)
        done = self.under(resource.RLIMIT_AS, 250_000, "run", "-c", "refgc", "memory-is-given-back",
                          expect=None)
        self.assertIn("ulimit -v", done.stdout + done.stderr)
        self.assertEqual(violations(json.loads((self.folder / "out/results.json").read_text())), [])


class Reports(UnrulyTest):
    def test_inherited_settings_are_recorded_and_no_other_variables(self):
        variables = {"UNRULY_HEAP": "a b", "MALLOC_PERTURB_": "1", "A_TOKEN": "secret"}
        told = self.sweepcheck(*RED, "--out", "out", expect=1,
                               env={**os.environ, **variables}).stdout
        recorded = self.saved()["collectors"][0]["environment"]
        self.assertEqual([recorded.get(name) for name in variables], ["a b", "1", None])
        self.assertIn("UNRULY_HEAP='a b'", told)

    def test_a_missed_bound_is_told_apart_from_a_defect(self):
        told = self.sweepcheck("run", "-c", "refgc-faulty:fault=ignore-external-bytes",
                               "reported-buffers-stay-bounded", "--no-shrink", "--variants", 1,
                               "--out", "out", expect=1).stdout
        self.assertRegex(told, r"external +1 over a bound(?s:.*)over a bound: memory-bound")
        self.assertTrue(violations(self.saved())[0]["policy"])
        self.assertNotIn("policy", self.violation("drop-barrier"))


class Hangs(UnrulyTest):
    def test_a_hang_has_a_backtrace_and_a_short_trace(self):
        cases = self.results("run", "-c", f"{MOCKS}/finalizing:way=deadlock", "weak",
                             "--timeout", 0.5, expect=1)
        found = violations(cases)
        self.assertEqual(len({each["trace"] for each in found}), 1)
        self.assertLess(found[0]["operations"], 6)
        (frame,) = [line["text"] for line in found[0]["story"] if line["label"] == "backtrace"]
        self.assertRegex(frame, r"run_finalizers at finalizing.c:\d+")

    def test_the_timeout_is_waited_out_once(self):
        traces = [self.write_trace("minor", name=f"{name}.trace") for name in "abc"]
        for deed in "block", "stop":
            found = violations(self.results("replay", "-c", doing(deed), *traces, "-j1",
                                            "--no-shrink", "--timeout", 1, expect=1))
            self.assertEqual(["another worker had" in str(each["story"]) for each in found],
                             [False, True, True])
