"""A command passes only if something was checked, and a case only with its controls."""
import unittest

from support import IS_SANITIZED, MOCKS, violations
from toy import COLLECT, DECLARES, NO_BARRIER, NO_EVENTS, ToyTest, before_collecting
from unruly import doing

FUZZ = ("fuzz", "--seed", 1, "--programs", 400)


def outcomes(results):
    return {case["outcome"] for case in results["cases"]} - {"skip"}


class NothingChecked(ToyTest):
    def each_command_is_untested(self, words):
        trace = self.write_trace("new r0 object 1", "major")
        for command in ("fuzz", "--programs", 20), ("exhaust", "--depth", 3), ("replay", trace):
            with self.subTest(command[0]):
                results = self.results(*command, "-c", "./worker", expect=1)
                self.assertTrue(results["untested"])
                self.assertIn(words, str(results))

    def test_a_collector_that_never_collects(self):
        self.toy(before_collecting("return SC_RAN_NOTHING;"))
        self.each_command_is_untested("did not")

    def test_one_that_says_that_it_does_and_reports_no_reclamation(self):
        self.toy((COLLECT, ""), *NO_EVENTS)
        self.each_command_is_untested("never used again")

    def test_a_named_collector_on_which_every_case_is_skipped(self):
        run = ("run", "old-holder-keeps-young-child", "-c", "refgc", "-c", MOCKS / "snapshot")
        (untested,) = self.results(*run, expect=1)["untested"]
        self.assertEqual(untested["message"], f"nothing was judged on {MOCKS}/snapshot")

    def test_one_that_stops_collecting_for_good(self):
        self.toy(before_collecting("static int n; if (++n > 64) return SC_RAN_NOTHING;"))
        for command in FUZZ, ("run", "barrier"):
            found = violations(self.results(*command, "-c", "./worker", "--fail-fast",
                                            "--no-shrink", expect=1))
            self.assertIn("stopped collecting", found[0]["message"])

    def test_one_whose_minors_stop_whether_or_not_it_says_so(self):
        for answer in "SC_RAN_NOTHING", "SC_RAN_MINOR":
            with self.subTest(answer):
                self.toy(before_collecting(
                    f"static int n; if (request == SC_COLLECT_MINOR && ++n > 64) return {answer};"))
                told = self.sweepcheck(*FUZZ, "-c", "./worker", expect=1).stdout
                self.assertRegex(told, r"\n  \d+ conclusive;(?s:.*)only \d+ of 400 programs")

    def test_one_whose_minor_is_a_stub_or_a_major_in_disguise(self):
        trace = self.write_trace("new r0 object 1", "minor")
        for minor in "", "toy_collect(heap, true);":
            self.toy(NO_BARRIER, before_collecting(
                f"if (request == SC_COLLECT_MINOR) {{ {minor} return SC_RAN_MINOR; }}"))
            for command in FUZZ, ("exhaust", "--depth", 3), ("doctor",), ("replay", trace):
                with self.subTest(minor, command=command[0]):
                    self.assertIn("young-only",
                                  self.sweepcheck(*command, "-c", "./worker", expect=1).stdout)
            self.sweepcheck("replay", "--bisect", "-c", "./worker", trace, expect=125)

    def test_a_bisection_with_one_inconclusive_trace_among_others(self):
        self.toy()
        self.write_trace("new r0 object 1", "major", name="sound.trace")
        self.sweepcheck("replay", "--bisect", "-c", "./worker", ".")
        self.write_trace("new r0 object 1", "major", "expect-young r0", name="vague.trace")
        self.sweepcheck("replay", "--bisect", "-c", "./worker", ".", expect=125)

    def test_what_the_adapter_gives_no_way_to_see(self):
        def with_shapes(*flags):
            self.toy((".load = load,", ".load = load, .shapes = (struct sc_shape[]){"
                      + "".join(f'{{.name = "s{number}", .max_elements = 8, .flags = {each}}}, '
                                for number, each in enumerate(flags)) + "{0}},"))

        def reasons(family):
            return str([case["reason"] for case in self.results("run", "-c", "./worker", family)
                        ["cases"] if case["outcome"] == "inconclusive"])

        with_shapes("SC_PAYLOAD")
        self.assertIn("payload_intact", reasons("barrier"))
        with_shapes("SC_UNWATCHED", 0)
        self.assertIn("SC_UNWATCHED", reasons("reclaim"))
        with_shapes("SC_UNWATCHED")
        self.assertIn("every shape", self.sweepcheck("run", "-c", "./worker", expect=2).stderr)

    def test_a_misspelt_operation_in_a_case_is_no_skip(self):
        for operation, status in ("new r0 closure", 0), ("mjor", 2), ("new r0", 2):
            self.toy(("void sc_adapter_main(void)", "#include <sweepcheck/case.h>\n"
                      f'SC_CASE(typo, .rule = "own") {{ sc_perform(m, "{operation}"); }}\n'
                      "void sc_adapter_main(void)"))
            self.sweepcheck("run", "-c", "./worker", "typo", "deep-list", expect=status)

    def test_a_trace_that_met_refusals_replays_where_there_are_none(self):
        program = ["new r0 plain 1", "load r1 r0 0", "store r1 0 r0 via store"]
        self.sweepcheck("replay", "-c", "refgc", self.write_trace(*program), expect=2)
        self.sweepcheck("replay", "-c", "refgc", self.write_trace("limit-heap 4000000", *program))

    def test_a_replay_says_where_it_became_inconclusive(self):
        self.toy()
        trace = self.write_trace("new r0 object 1", "major", "expect-young r0", "major")
        told = self.sweepcheck("replay", "-c", "./worker", trace, expect=1).stdout
        self.assertRegex(told, r"expect-young r0\n +inconclusive: an object was old too soon\n +4")

    def test_most_variants_must_be_conclusive(self):
        self.toy(before_collecting(
            "static int n; if (request == SC_COLLECT_MINOR && ++n > 12) return SC_RAN_NOTHING;"))
        (case,) = self.results("run", "-c", "./worker", "every-pair-of-ages", expect=1)["cases"]
        self.assertGreater(case["conclusive"], 0)
        self.assertEqual(case["outcome"], "inconclusive")

    def test_a_conservative_collector_that_leaks_one_object_in_each_major(self):
        leak = [("toy_sweep(heap, condemned);", "is_due = is_full; toy_sweep(heap, condemned);"),
                ("        } else {\n", "        } else if (is_due) { is_due = false; } else {\n"),
                ("enum { TOY_SLOTS", "static bool is_due;\nenum { TOY_SLOTS")]
        conservative = (DECLARES, DECLARES + " | SC_CONSERVATIVE")
        for edits, status in ([conservative], 0), ([conservative, *leak], 1):
            self.toy(*edits)
            for command in ("run", "leak-in-every-major"), ("exhaust", "--depth", 4):
                found = violations(self.results(*command, "-c", "./worker", "--no-shrink",
                                                expect=status))
                self.assertEqual({each["kind"] for each in found},
                                 {"missed-sweep"} if status else set())


class Controls(ToyTest):
    def marking(self, options, expect):
        return self.results("run", "-c", f"{MOCKS}/snapshot:{options}", "incremental", "--variants",
                            24, "--no-shrink", expect=expect)

    def test_a_deletion_barrier_has_its_own_control(self):
        results = self.marking("barrier=yes", 0)
        self.assertEqual(outcomes(results), {"pass"})
        self.assertEqual(results["collectors"][0]["controls"],
                         {"sweep": "seen", "insertion": "unseen", "deletion": "seen"})
        self.assertIn("fail", outcomes(self.marking("barrier=no", 1)))

    def test_an_adapter_that_hides_the_loss_passes_no_case_about_marking(self):
        self.assertEqual(outcomes(self.marking("plain-drop=no", 1)), {"inconclusive"})

    def test_without_a_raw_path_they_are_inconclusive_and_fail_only_a_strict_run(self):
        run = ("run", "-c", f"{MOCKS}/snapshot:raw=no", "deleted-into-a-root", "cycles-die")
        self.assertEqual([case["outcome"] for case in self.results(*run)["cases"]],
                         ["inconclusive", "pass"])
        self.sweepcheck(*run, "--strict", expect=1)

    def test_a_barrier_case_needs_a_left_out_barrier_to_show(self):
        results = self.results("run", "-c", doing("never-lose"), "old-holder-keeps-young-child",
                               expect=1)
        self.assertEqual(outcomes(results), {"inconclusive"})
        self.assertIn("'old-to-young' showed nothing", results["cases"][0]["reason"])

    def test_five_calls_pass_by_a_control_of_their_own(self):
        run = ("run", "-c", "./worker", "old-holder-keeps-young-child")
        for edits in [], NO_EVENTS:
            self.toy(*edits)
            self.assertEqual(self.results(*run)["collectors"][0]["controls"]["young-only"], "seen")
        self.toy(NO_BARRIER, (COLLECT, "toy_collect(heap, true);"))
        self.assertEqual(outcomes(self.results(*run, expect=1)), {"inconclusive"})

    def test_a_collector_that_never_moves_passes_no_case_about_moving(self):
        self.assertEqual(outcomes(self.results("run", "-c", "refgc", "moving", expect=1)), set())
        claims = (DECLARES, DECLARES + " | SC_MOVING")
        locates = [("/* Start your", "static uint64_t where(void *heap, unsigned reg) "
                    "{ return ~(uintptr_t)registers[reg]; }\n/* Start your"),
                   (".drop = drop,", ".drop = drop, .location = where,")]
        for edits, reason in ([], "location()"), (locates, "no object moved"):
            self.toy(claims, *edits)
            results = self.results("run", "-c", "./worker", "moving/every-slot*", expect=1)
            self.assertIn(reason, results["cases"][0]["reason"])
        self.assertIn("pass", outcomes(self.results("run", "-c", MOCKS / "copying", "moving")))

    def test_a_crash_that_the_mistake_did_not_cause_is_a_violation(self):
        for deed in "crash", "crash-in-raw-store":
            with self.subTest(deed):
                found = violations(self.results("run", "-c", doing(deed), "mocks/raw-store",
                                                expect=1))
                self.assertEqual({each["kind"] for each in found}, {"crash"})


class FinalizerChains(ToyTest):
    def test_the_doctor_and_the_cases_catch_what_a_search_would(self):
        for options in "slots=2", "conservative=1":
            with self.subTest(options):
                sound, slow = (f"{MOCKS}/finalizing:{options},way={way}"
                               for way in ("at-once", "in-turn"))
                for command in ("doctor",), ("run", "many-finalizable-chains"):
                    self.sweepcheck(*command, "-c", sound)
                    told = self.sweepcheck(*command, "-c", slow, "--no-shrink", expect=1).stdout
                    self.assertIn("SC_HOLDERS_FIRST", told)
                    self.assertNotIn("unreachable", told)


@unittest.skipIf(IS_SANITIZED, "this build's sanitizers stop at the first report")
class Sanitizers(ToyTest):
    def report(self, code, sanitizer):
        self.toy(before_collecting(code), flags=[f"-fsanitize={sanitizer}"])
        found = violations(self.results("run", "-c", "./worker", "cycles-die", "--variants", 2,
                                        expect=1))[0]
        return found["kind"], "\n".join(line["text"] for line in found["story"])

    def test_undefined_behaviour_is_a_violation_with_its_text(self):
        noise = 'for (int i = 0; i < 9999; i++) __builtin_puts("noise");'
        kind, story = self.report(noise + "volatile int n = 1 << 30; n *= 4;", "undefined")
        self.assertEqual(kind, "crash")
        self.assertRegex(story, r"adapter.c:\d+:\d+: runtime error: signed integer overflow")

    def test_a_leak_is_a_violation_with_its_text(self):
        kind, story = self.report("void *volatile lost = malloc(77); lost = 0;", "address")
        self.assertEqual(kind, "native-leak")
        self.assertRegex(story, r"(?s)Direct leak of .* in collect ")

    def test_a_sound_collector_draws_no_report(self):
        self.toy(flags=["-fsanitize=address,undefined"])
        self.sweepcheck("run", "-c", "./worker", "--variants", 2, "barrier", "cycles-die")
