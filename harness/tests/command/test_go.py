"""Go's marker is stepped finely enough for each half of its barrier to be seen."""
import os
import unittest

from support import WORKERS, CommandTest

LIST = ["new r1 slice 1", "new r2 slice 1", "new r3 slice 1", "store r2 0 r3 via index.optimized",
        "store r1 0 r2 via index.optimized", "drop r2", "drop r3"]


@unittest.skipUnless((WORKERS / "go").exists(), "needs the go worker")
class Go(CommandTest):
    def setUp(self):
        super().setUp()
        self.notes = self.sweepcheck("run", "cycles-die", "-c", "go:setting=default").stdout
        if "leaves out steps" in self.notes:
            self.skipTest("needs a Go that the overlay fits")

    def told(self, *operations):
        return self.sweepcheck("replay", self.write_trace(*operations), "-c", "go").stdout

    def loses(self, *operations):
        return "reclaimed #3" in self.told(*operations).partition("audit")[0]

    def test_the_doctor_finds_nothing(self):
        self.assertIn("No mistakes", self.sweepcheck("doctor", "-c", "go").stdout)

    def test_compiled_code_passes_with_a_control_for_each_half_of_the_barrier(self):
        results = self.results("run", "compiled", "--strict", "-c", "go:setting=default")
        self.assertEqual(sum(case["outcome"] == "pass" for case in results["cases"]), 3)
        controls = results["collectors"][0]["controls"]
        self.assertEqual((controls["insertion"], controls["deletion"]), ("seen", "seen"))

    def test_neither_a_register_nor_a_hold_marks_and_steps_stop_inside_the_heap(self):
        for path, is_lost in ("raw-index", True), ("index.unoptimized", False):
            with self.subTest(path):
                self.assertEqual(is_lost, self.loses(
                    *LIST, "step 4", "load r2 r1 0", "load r3 r2 0", f"store r2 0 nil via {path}",
                    "hold r3 frame", "finish-cycle"))

    def test_a_weak_load_returns_at_every_step(self):
        if "weak-pointers" in self.notes:
            self.skipTest("needs package weak")
        self.told("new r1 weak-pointers 1", "new r2 slice", "hold r2 frame",
                  *["step 1", "store r1 0 r1 via weak-make", "load r3 r1 0"] * 40)

    def test_a_major_or_automatic_collection_may_interrupt_a_stepped_cycle(self):
        for steps in 1, 2, 4:
            self.told(*LIST, f"step {steps}", "major", f"step {steps}", "automatic on",
                      "garbage 100000 struct 4", "step 3", "automatic off", "finish-cycle")

    def test_no_steps_are_declared_if_marking_stops_the_world(self):
        done = self.sweepcheck("doctor", "-c", "go",
                               env={**os.environ, "GODEBUG": "gcstoptheworld=1"})
        self.assertIn("Left out: steps", done.stdout)


if __name__ == "__main__":
    unittest.main()
