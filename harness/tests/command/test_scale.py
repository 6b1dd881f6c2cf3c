"""Large and odd inputs get the verdicts that small ones do. scripts/tools/speed.py times them."""
from support import CommandTest


class Scale(CommandTest):
    def replay(self, *operations, collector="refgc", expect=0):
        trace = self.write_trace(*operations)
        return self.results("replay", "-q", "-c", collector, trace, expect=expect)["cases"][0]

    def test_memory_that_was_live_for_a_while_is_no_violation(self):
        for spike in (["new r0 bytes 0 200000000"],
                      [line for reg in range(3) for line in
                       (f"new r{reg} foreign", f"resize r{reg} 8000000 via resize")]):
            with self.subTest(spike[0]):
                result = self.replay("automatic on", "garbage 2 bytes 0 1000000", *spike,
                                     "garbage 2 bytes 0 1000000", "drop r0", "drop r1", "drop r2",
                                     "garbage 600 bytes 0 1000000", "check-peak-memory", expect=1)
                self.assertEqual(result["outcome"], "inconclusive")
                self.assertIn("too much was live", result["reason"])

    def test_the_collector_is_not_blamed_for_the_size_of_the_model(self):
        trace = self.write_trace("automatic on", "garbage 16000000 plain 16")
        refused = self.sweepcheck("replay", "-c", "refgc", "--memory-limit=100M", trace, expect=2)
        self.assertIn("raise --memory-limit", refused.stderr)
