"""Workloads in a runtime's own language."""
import json
import os
import unittest

from support import MOCKS, WORKERS, CommandTest

PORTED = MOCKS / "ported"
TREES = "binary-trees:size=6"
LEAST = ["gcbench:size=6", "binary-trees:size=4", "churn:size=100", "barrier-*:size=1",
         "lru-cache:size=100", "fragmentation:size=1", "spike:size=1",
         "threads-*:size=100,threads=3"]


class Mechanism(CommandTest):
    def bench(self, *arguments, expect=0):
        done = self.sweepcheck("bench", *arguments, "--runs", 1, "--out", "out", expect=expect)
        return json.loads((self.folder / "out/results.json").read_text())["benchmarks"], done.stdout

    def test_every_figure_says_how_it_was_driven(self):
        entries, table = self.bench(TREES, "churn:size=100", "-c", PORTED, "-c",
                                    f"{PORTED}:through=registers")
        self.assertEqual([(each["through"], each.get("language"), each.get("bridge"))
                          for each in entries],
                         [("port", "Toy#", None), *[("registers", None, "toycalls")] * 3])
        self.assertEqual((table.count("port (Toy#)"), table.count("registers (toycalls)")), (1, 3))
        self.sweepcheck("report", "out", "--format", "markdown", "--no-plots", "--out", "report")
        report = "".join(page.read_text() for page in (self.folder / "report").glob("*.md"))
        for words in ("written in Toy", "went through toycalls, whose cost is in the times: churn",
                      "Warm-up peak RSS", "| Through"):
            self.assertIn(words, report)

    def test_the_warm_up_is_not_measured_but_its_memory_is_told(self):
        (port, registers), table = self.bench(TREES, "-c", PORTED, "-c",
                                              f"{PORTED}:through=registers")
        for column in "iteration", "live_bytes":
            self.assertEqual(port["timeline"]["checkpoints"][column],
                             registers["timeline"]["checkpoints"][column])
        sample, = port["samples"]
        self.assertGreater(sample["warm_up_peak_rss_bytes"], 0)
        self.assertNotIn("warm_up_peak_rss_bytes", registers["samples"][0])
        self.assertNotIn("is_paced", port)

    def test_a_wrong_answer_gives_no_figure(self):
        for flaw, reason in (
                ("wrong-when-cold", "wrong answer: BinaryTrees.finish(0, 0) gave 16384, not 16383"),
                ("wrong-when-warm", "wrong answer: BinaryTrees.finish(0, 0) gave 128, not 127"),
                ("lacks-a-step", "lacks the step BinaryTrees.keep")):
            with self.subTest(flaw):
                (entry,), _ = self.bench(TREES, "-c", f"{PORTED}:flaw={flaw}", expect=1)
                self.assertEqual((entry["outcome"], entry["samples"]), ("fail", []))
                self.assertIn(reason, entry["reason"])
                self.assertFalse({"summary", "through", "language"} & set(entry))

    def test_a_name_that_would_break_the_results_is_refused(self):
        done = self.sweepcheck("bench", TREES, "-c", f"{PORTED}:flaw=ill-named", expect=2)
        self.assertIn("must name its language", done.stderr)

    def test_compare_notices_a_change_of_way(self):
        self.bench(TREES, "-c", PORTED)
        results = json.loads((self.folder / "out/results.json").read_text())
        results["benchmarks"][0].update(through="registers", bridge="toycalls")
        (self.folder / "later.json").write_text(json.dumps(results))
        done = self.sweepcheck("compare", "out", "later.json", expect=None)
        self.assertIn("through port (Toy#), and now through registers (toycalls)",
                      done.stdout + done.stderr)


@unittest.skipUnless("SWEEPCHECK_PORTS" in os.environ, "scripts/test --long on-request runs it")
class Bundled(CommandTest):
    """Each run also checks the answers at the quick size, which is the warm-up's."""

    def test_each_port_gives_the_right_answers(self):
        for name in os.environ["SWEEPCHECK_PORTS"].split():
            with self.subTest(name):
                self.assertTrue((WORKERS / name).exists())
                entries = self.results("bench", *LEAST, "-c", name, "--runs", 1)["benchmarks"]
                ported = {entry["workload"] for entry in entries if entry.get("through") == "port"}
                self.assertLessEqual({entry["workload"] for entry in entries} - ported,
                                     {"barrier-copy", "threads-private", "threads-shared"})
