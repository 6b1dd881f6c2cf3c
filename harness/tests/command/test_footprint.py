"""The figures of RSS with which the table of `run` ends."""
import unittest

from support import IS_SANITIZED, MOCKS, WORKERS, CommandTest

MIB = 1 << 20
CASE = "old-holder-keeps-young-child"


@unittest.skipIf(IS_SANITIZED, "a worker with ASan has no footprint")
class Footprint(CommandTest):
    def footprints(self, *arguments, expect=0):
        results = self.results("run", CASE, *arguments, expect=expect)
        return [collector.get("footprint") for collector in results["collectors"]]

    @unittest.skipUnless((WORKERS / "lua").exists(), "lua is not built")
    def test_it_tells_collectors_apart_whatever_the_controls_took(self):
        refgc, lua = self.footprints("--footprint", "-c", "refgc", "-c", "lua")
        for each in refgc, lua:
            self.assertLess(each["empty_rss_bytes"], 16 * MIB)
            self.assertGreater(each["steady_rss_bytes"], each["objects"] * each["object_bytes"] / 2)
            self.assertLess(each["steady_rss_bytes"], 200 * MIB)
        # Three words; and a table with its array.
        self.assertTrue(12 <= refgc["object_bytes"] <= 64, refgc)
        self.assertTrue(100 <= lua["object_bytes"] <= 200, lua)

    def test_the_terminal_and_the_report_leave_out_what_was_not_measured(self):
        table = self.sweepcheck("run", "deep-list", "--footprint", "-c", MOCKS / "five_calls",
                                "--out", "out").stdout
        self.assertRegex(table, r"RSS, empty heap +[\d.]+ MiB\nRSS, each object +\d+ B")
        self.assertNotIn("steady garbage", table)
        self.sweepcheck("report", "out", "--format", "markdown")
        self.assertRegex((self.folder / "out/report.md").read_text(),
                         r"five_calls \| [\d.]+ \| \d+ \| – \| \d+% \|")

    def test_a_run_of_a_few_cases_is_not_slowed(self):
        self.assertEqual(self.footprints("-c", "refgc"), [None])

    def test_a_collector_that_loses_objects_has_none(self):
        self.assertEqual(self.footprints("--footprint", "-c", "refgc-faulty:fault=drop-barrier",
                                         expect=1), [None])
