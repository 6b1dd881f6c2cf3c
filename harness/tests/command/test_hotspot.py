"""The HotSpot adapter, where it is built. The long check has whole runs, and the sabotage."""
import os
import unittest

from support import IS_SANITIZED, WORKERS, CommandTest

TIERS = "interpreter", "c1", "c2"


@unittest.skipIf(IS_SANITIZED or not (WORKERS / "hotspot").exists(), "the worker is not built")
class HotSpot(CommandTest):
    def replay(self, collector, *operations, **options):
        trace = self.write_trace(*operations)
        return self.sweepcheck("replay", trace, "--verbose", "-c", f"hotspot:gc={collector}",
                               **options).stdout

    def test_each_tier_keeps_a_young_child_and_a_raw_store_does_not(self):
        def store(path):
            return ["new r0 object", "make-old r0", "minor", "new r1 array",
                    f"store r0 first r1 via {path}", "drop r1", "minor", "audit", "reset"]
        told = self.replay("serial", *sum((store(f"putfield-first.{tier}") for tier in TIERS), []))
        self.assertNotIn("inconclusive", told)
        self.assertNotIn("expected", told.replace("as expected", ""))
        self.assertIn("expected loss", self.replay("serial", *store("raw-first")))

    def test_code_in_another_tier_is_noticed(self):
        told = self.replay("serial", "new r0 object", "store r0 first r0 via putfield-first.c2",
                           env=dict(os.environ, _JAVA_OPTIONS="-XX:TieredStopAtLevel=1"),
                           expect=None)
        self.assertIn("tier", told)
        self.assertIn("inconclusive", told)

    def test_shenandoah_runs_one_stepped_cycle_after_another(self):
        self.replay("shenandoah", "new r0 array", "step 200")

    def test_registers_follow_a_move_from_inside_a_frame(self):
        self.replay("z", "reset", "new r0 array 1", "hold r0 c1-frame", "compact", "new r2 array",
                    "release r0", "store r0 0 r2 via jni")

    def test_no_file_is_left_behind(self):
        self.replay("g1", "new r0 array", "major")
        self.assertEqual({path.name for path in self.folder.iterdir()} - {"sweepcheck-out"},
                         {"written.trace"})


if __name__ == "__main__":
    unittest.main()
