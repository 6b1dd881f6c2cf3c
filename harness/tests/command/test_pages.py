"""scripts/tools/pages.py, which writes the Markdown of results/."""
import re
import subprocess
import sys

from made_up_results import MACHINE, ResultsTest, benchmark, case, violation
from support import BUILD, SOURCE


class Pages(ResultsTest):
    def test_the_front_page_is_short_and_its_links_arrive(self):
        ratios = {"baseline": "gc", "cpu_s": {"mean": 2.5}, "peak_rss_bytes": {"mean": 1.5}}
        self.write_run(
            ".", machine={**MACHINE, "system": "Test OS"},
            cases=[case(f"f/{i}", "fail", violation(message=str(i), known=True))
                   for i in range(100)],
            benchmarks=[benchmark([1, 2]), benchmark([2, 5], "libgc", ratios=ratios)])
        (self.folder / "speed.md").write_text("kept")
        (self.folder / "fault-reports.md").write_text("of an earlier run")
        subprocess.run([sys.executable, "-B", SOURCE / "scripts/tools/pages.py", self.folder,
                        "--build", BUILD, "--commit", "abc123", "--no-plots"], check=True)

        front = self.read("README.md")
        self.assertLess(front.count("\n"), 50)
        for words in ("`abc123`", "Test CPU", "2.50×"):
            self.assertIn(words, front)
        self.assertEqual(self.read("speed.md"), "kept")
        links = re.findall(r"\]\(([^#)]*)#?([^)]*)\)", front + self.read("cases.md"))
        self.assertEqual({name for name, _ in links},
                         {"cases.md", "defects.md", "benchmarks.md", "setup.md", "speed.md",
                          "results.json"})
        for name, anchor in links:
            self.assertTrue(not anchor or f'id="{anchor}"' in self.read(name), anchor)
