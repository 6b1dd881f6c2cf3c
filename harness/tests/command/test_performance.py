"""The report's section on benchmarks, and its plots."""
import sys
from xml.etree import ElementTree

from made_up_results import ResultsTest, benchmark
from support import BUILD, SOURCE

sys.path.insert(0, str(SOURCE / "scripts"))
from report import drawing, estimates, overall, performance  # noqa: E402
from report.document import Figure, Fold, plain  # noqa: E402
from report.merging import merge  # noqa: E402

estimates.prefix = BUILD
PAIRED = {"ratios": {"baseline": "gc"}}


def figures_in(blocks):
    for block in blocks:
        if isinstance(block, Figure):
            yield block
        elif isinstance(block, Fold):
            yield from figures_in(block.blocks)


def with_measures(entry, **measures):
    for sample in entry["samples"]:
        sample.update(measures)
    return entry


class Performance(ResultsTest):
    def results_of(self, *benchmarks):
        return merge([self.folder / self.write_run("a", benchmarks=benchmarks)])

    def figures(self, *benchmarks):
        results = self.results_of(*benchmarks)
        blocks = performance.section(results)
        return {each.name: each for each in figures_in(blocks)}

    def test_the_mean_leaves_out_probes_bridges_and_failures(self):
        works = ("churn", "gcbench", "barrier-copy", "spike", "lru-cache")
        results = self.results_of(
            *(benchmark([1, 10], workload=work) for work in works),
            benchmark([2, 20], "other", **PAIRED), benchmark([8, 80], "other", works[1], **PAIRED),
            benchmark([99, 99], "other", works[2]),
            benchmark([99, 99], "other", works[3], bridge="JNI"),
            benchmark([], "other", works[4], outcome="fail"))
        paragraph, table = performance.summary(results)
        self.assertIn("ratios to gc", plain(paragraph.text))
        self.assertEqual([row[:3] for row in table.rows], [["other", "2", "4.00× (4.00 to 4.00)"]])

    def test_samples_of_other_rounds_are_not_paired(self):
        record, = overall.overall(self.results_of(benchmark([1, 10]), benchmark([2, 20], "other")))
        self.assertAlmostEqual(record["cpu_s"]["mean"], 2)
        self.assertLess(record["cpu_s"]["low"], 1)

    def headline(self, *benchmarks):
        return {label: plain(text).replace("\N{NO-BREAK SPACE}", " ")
                for facts in performance.headline(self.results_of(*benchmarks))
                for label, text in facts.rows}

    def test_the_headline_ranks_collectors_on_the_same_work(self):
        self.assertEqual(self.headline(benchmark([1])), {})
        rows = self.headline(
            *(benchmark([1], workload=work) for work in ("churn", "gcbench", "spike")),
            benchmark([4], "wide"), benchmark([1], "wide", "gcbench"), benchmark([3], "narrow"),
            benchmark([9], "gc-variant", "spike"))
        self.assertIn("ratios to gc on churn:size=5.", rows["Benchmarks"])
        self.assertEqual(rows["CPU time"], "narrow 3.00× · wide 4.00×")
        self.assertEqual(rows["2 workloads"], "wide: CPU time 2.00×, Peak RSS 1.00×")

    def test_the_headline_warns_if_no_work_is_common(self):
        rows = self.headline(benchmark([1]), benchmark([1], workload="spike"),
                             benchmark([2], "one"), benchmark([3], "other", "spike"))
        self.assertIn("do not rank each other", rows["Benchmarks"])

    def test_barrier_cost_is_a_difference_in_older_results_too(self):
        figure = self.figures(
            with_measures(benchmark([1, 1]), store_ns=5, raw_store_ns=1.25),
            with_measures(benchmark([1, 1], "none"), store_ns=0.25, raw_store_ns=0.5),
            with_measures(benchmark([1, 1], "opaque"), store_ns=9))["barrier-cost"]
        self.assertEqual([(bar.key.name, bar.value) for bar in figure.panels[0].bars],
                         [("gc", 3.75), ("none", -0.25)])
        self.assertIn("cannot leave their barrier out: opaque", figure.caption)

    def test_a_heap_curve_says_its_kind(self):
        curve = {"points": [{"multiple": 1, "limit_bytes": 1e6, "samples": [{"cpu_s": 1}]}]}
        for key, words in ("heap_curve", "under a ceiling"), ("fixed_heap_curve", "a fixed size"):
            series, = self.figures(benchmark([1], **{key: curve}))["churn-size-5-heap"].keys
            self.assertIn(words, series.name)

    def test_a_tool_that_gave_no_figure_does_not_spoil_the_file(self):
        failed = {"reason": "gave no result"}
        self.assertIn("cpu-time",
                      self.figures(benchmark([1], instructions=failed, hyperfine=failed)))

    def test_many_collectors_make_small_multiples_of_few_bytes(self):
        rss = {"time_s": list(range(400)), "rss_bytes": [1e6 * (i % 37 + 1) for i in range(400)]}
        names = [f"gc{i}" for i in range(22)]
        figure = self.figures(*(benchmark([1], name, timeline={"rss": rss})
                                for name in names))["churn-size-5"]
        svg = drawing.draw_figure(figure).svg
        self.assertEqual(len(figure.keys), 1)
        self.assertLessEqual(set(names), set(ElementTree.fromstring(svg).itertext()))
        self.assertLess(len(svg), 22 * 800)
