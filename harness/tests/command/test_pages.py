"""scripts/tools/pages.py, which writes the Markdown of results/."""
import re
import subprocess
import sys

from made_up_results import MACHINE, ResultsTest, benchmark, case, violation
from support import BUILD, SOURCE


class Pages(ResultsTest):
    def publish(self, *options, **contents):
        self.write_run(".", machine={**MACHINE, "system": "Test OS"}, commit="abc123", **contents)
        subprocess.run([sys.executable, "-B", SOURCE / "scripts/tools/pages.py", self.folder,
                        "--build", BUILD, *options], check=True)

    def test_the_front_page_is_short_and_its_links_arrive(self):
        (self.folder / "speed.md").write_text("kept")
        self.publish(
            cases=[case(f"f/{i}", "fail", violation(message=str(i), known=True,
                                                    known_reason=f"cause {i % 3}"))
                   for i in range(100)],
            benchmarks=[benchmark([1, 2]), benchmark([2.5, 5], "libgc")])

        front = self.read("README.md")
        self.assertLess(front.count("\n"), 50)
        for words in ("`abc123`", "Test CPU", "2.50×"):
            self.assertIn(words, front)
        self.assertEqual(self.read("speed.md"), "kept")
        links = re.findall(r"\]\(([^#)]*)#?([^)]*)\)", front + self.read("cases.md"))
        self.assertEqual({name for name, _ in links},
                         {"cases.md", "defects.md", "benchmarks.md", "setup.md", "speed.md",
                          "summary.md", "results.json"})
        for name, anchor in links:
            self.assertRegex(self.read(name), f'(?i)id="{anchor}"|## {anchor}' if anchor else ".")

    def test_the_front_page_gives_the_speed_that_free_pauses_would(self):
        ours = benchmark([2, 2], rss=8)
        for sample in ours["samples"]:
            sample["pause_cpu_s"] = 0.5
        self.publish(benchmarks=[ours, benchmark([3, 3], "libgc", rss=10)])
        self.assertRegex(self.read("README.md"),
                         r"\| churn:size=5 \| 1\.50×.* \| 0\.80× \| 25% \| 2\.00× \|")

    def test_the_summary_has_each_figure_in_bold(self):
        (self.folder / "figures").write_text(
            "| Measure | Result |\n|---|---|\n| What a `barrier` adds | 6.7% (1 M on 15 M) |\n")
        self.publish(
            "--figures", self.folder / "figures",
            cases=[case(f"f/{i}", "fail", violation(known=True, known_reason=f"cause {i % 2}"))
                   for i in range(3)],
            benchmarks=[benchmark([time], collector, workload, rss) for collector, time, rss in
                        (("gc", 1, 8), ("libgc", 4, 10)) for workload in ("churn", "app-one")]
            + [benchmark([1], workload="app-two"), benchmark([1], "libgc", "app-two")])
        self.assertEqual(re.findall(r"\*\*(.*?)\*\*", self.read("summary.md")), [
            "2 defects in 1 collector", "4.0 times as fast", "0.80 times the memory",
            "2.0 times as fast", "0.89 times the memory", "6.7%"])
