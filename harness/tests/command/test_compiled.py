"""Tiers, load paths, blocks and phases, on a toy with a make-believe compiler."""
import unittest

from support import MOCKS, CommandTest, violations
from toy import ToyTest

COMPILED = f"{MOCKS}/compiled"
KINDS = "barrier=generations", "reports=at-majors", "barrier=deletion", "barrier=load"
FUZZ = "fuzz", "--seed", 1, "--programs", 150


def on(options):
    return "-c", f"{COMPILED}:{options}"


class SoundCollectors(CommandTest):
    def test_pass_with_a_control_that_lost_an_object(self):
        for options in KINDS:
            with self.subTest(options):
                self.sweepcheck("doctor", *on(options))
                self.sweepcheck(*FUZZ, *on(options))
                cases = self.results("run", "compiled", "incremental", "--strict",
                                     *on(options))["cases"]
                barriers = [case for case in cases if case["outcome"] == "pass"
                            and case["case"].startswith(("compiled/every-store",
                                                         "compiled/every-block-keeps",
                                                         "compiled/every-block-while"))]
                self.assertEqual(len(barriers), 2)
                self.assertTrue(all(case["expected_losses"] for case in barriers))

    def test_a_case_that_no_phase_can_set_up_is_skipped(self):
        (case,) = self.results("run", "hidden-behind-the-marker", *on("barrier=deletion"),
                               expect=1)["cases"]
        self.assertIn("only at phases", case["reason"])

    def test_slow_majors_bring_fewer_variants_but_still_every_path(self):
        def variants(microseconds):
            cases = self.results("run", "barrier/any-three-stores", "every-block-keeps*",
                                 *on(f"major-microseconds={microseconds}"))["cases"]
            return [case["variants"] for case in cases]
        (usual, every), (fewer, still_every) = variants(999), variants(100000)
        self.assertEqual((fewer, still_every), (16, every))
        self.assertGreater(usual, 64)


class BrokenCompilers(CommandTest):
    def test_the_report_names_the_tier_and_the_guilty_call(self):
        for options, case, told in [
                ("bug=blank", "every-store-keeps*",
                 r"store +store .* via field.fast \(tier fast\)"),
                # In a sanitized build, reading the lost child is reported first.
                ("bug=blank,reports=at-majors", "every-store-keeps*",
                 r"via field.fast (\(tier|(?s:.*)heap-use-after-free)"),
                ("bug=elide", "every-block-keeps*", r"store +proceed .*\.fast \(tier fast\)"),
                ("bug=blank,barrier=deletion", "every-store-while*",
                 r"deletion +store .* via field.fast \(tier fast\) \(phase roots-scanned\)"),
                ("bug=elide,barrier=deletion", "every-block-while*", r"deletion +proceed .*\.fast"),
                ("bug=stale-flag,barrier=deletion", "every-block-while*", r"via cached.fast"),
                ("bug=blank,barrier=load", "every-load-while*", r"load +get .* via get.fast")]:
            with self.subTest(options):
                self.assertRegex(self.sweepcheck("run", case, *on(options), expect=1).stdout, told)

    def test_only_a_block_reaches_an_elided_barrier(self):
        self.sweepcheck("run", "barrier", "every-store*", *on("bug=elide"))

    def test_a_search_finds_each_and_its_trace_repeats(self):
        for options in ("bug=blank", "bug=elide", "bug=blank,barrier=deletion",
                        "bug=elide,barrier=deletion", "bug=blank,barrier=load"):
            with self.subTest(options):
                found = violations(self.results("fuzz", "--seed", 1, "--programs", 20000,
                                                "--fail-fast", *on(options), expect=1))[0]
                trace = self.folder / "out" / found["trace"]
                self.assertIn(".fast", trace.read_text())
                self.sweepcheck("replay", trace, *on(options), expect=1)
                self.sweepcheck("replay", trace, *on(options.partition(",")[2] or "bug=none"))


class BrokenAdapters(CommandTest):
    def test_another_tier_or_none_is_inconclusive(self):
        for bug, ran in ("drift", "slow"), ("mute", "none was reported"):
            with self.subTest(bug):
                (case,) = self.results("run", "old-holder-keeps-young-child", *on(f"bug={bug}"),
                                       expect=1)["cases"]
                self.assertEqual(case["outcome"], "inconclusive")
                self.assertIn(f"ran in another tier: {ran}", case["reason"])
                self.assertIn("tier", str(self.results(*FUZZ, *on(f"bug={bug}"),
                                                       expect=1)["untested"]))
                self.assertIn("does not run in its tier",
                              self.sweepcheck("doctor", *on(f"bug={bug}"), expect=1).stdout)

    def test_a_block_whose_tier_changes_in_a_gap_is_inconclusive(self):
        (case,) = self.results("run", "every-block-keeps-young-children", *on("bug=drift-in-gap"),
                               expect=1)["cases"]
        self.assertIn(".fast' ran in another tier: slow", case["reason"])

    def test_the_doctor_sees_a_drop_or_a_poll_that_marks_and_no_case_passes(self):
        for options, told in ("plain-drop=no", "marks its object"), ("bug=marking-poll", "Poll "):
            with self.subTest(options):
                broken = on(f"barrier=deletion,{options}")
                self.assertIn(told, self.sweepcheck("doctor", *broken, expect=1).stdout)
                cases = self.results("run", "incremental", *broken, expect=1)["cases"]
                self.assertNotIn("pass", {case["outcome"] for case in cases})

    def test_a_block_that_departs_from_its_steps(self):
        done = self.sweepcheck("run", "every-block-across-majors", *on("bug=no-gap"), expect=2)
        self.assertIn("left out a gap", done.stderr)


class Traces(CommandTest):
    def test_a_program_may_end_inside_blocks(self):
        trace = self.write_trace("block r0 nil via after-gap.slow 1", "new r1 object 1",
                                 "block r1 nil via twice.fast", "major")
        self.sweepcheck("replay", trace, *on("bug=none"))

    def test_misused_blocks_are_refused(self):
        enter = "block r0 nil via after-gap.slow 1"
        for operations, told in [
                (["proceed nil via twice.slow"], "not the latest"),
                ([enter, "proceed nil via twice.slow"], "not the latest"),
                (["block r0 nil via after-gap.slow"], "too few elements"),
                (["block r0 nil via twice.slow"], "register is empty"),
                (["new r0 object 1", "block r0 r0 via twice.slow"], "value needs another"),
                (["block r0 nil via store"], "not a block"),
                (["new r0 object 1", "get r1 r0 0 via store"], "does not load")]:
            with self.subTest(told):
                done = self.sweepcheck("replay", self.write_trace(*operations), *on("bug=none"),
                                       expect=2)
                self.assertIn(told, done.stderr)


class Declarations(ToyTest):
    def test_a_wrong_block_is_named(self):
        for fields, told in [('"object", "gap 0"', "first step"),
                             ('"object", "new 8"', "which its shape lacks"),
                             ('"object", "new 0", SC_IN_EVERY_TIER', "no tier"),
                             ('"object", "new 0"', "run_block")]:
            with self.subTest(told):
                self.toy(('.version = "1.0",',
                          f'.blocks = (struct sc_block[]){{{{"b", {fields}}}, {{0}}}},'))
                self.assertIn(told, self.sweepcheck("doctor", "-c", "./worker", expect=2).stderr)


if __name__ == "__main__":
    unittest.main()
