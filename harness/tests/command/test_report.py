"""sweepcheck report."""
import base64
import csv
import json
import os
import re
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

from made_up_results import (HOSTILE, MACHINE, ResultsTest, benchmark, case, everything,
                             over_a_bound, search, violation)

CLEANED = re.sub("[\x1b\0\ud800]", "\ufffd", HOSTILE)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.text, self.tags, self.attributes = "", set(), []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


class ReportTest(ResultsTest):
    def markdown(self, *folders):
        self.sweepcheck("report", *folders, "-f", "markdown", "--no-plots", "-o", "out")
        return self.read("out/report.md").replace("\N{NO-BREAK SPACE}", " ")

    def rows(self, name):
        with open(self.folder / name, newline="") as file:
            return list(csv.DictReader(file))

    def merged(self, *folders):
        self.sweepcheck("report", *folders, "-f", "json", "-o", "merged")
        return json.loads(self.read("merged/results.json"))

    def refusal(self, *folders):
        return self.sweepcheck("report", *folders, "-f", "csv", expect=2).stderr

    def check(self, *words, expect):
        """Merging first must not change the verdict."""
        options = words[words.index("--planted"):] if "--planted" in words else ()
        done = self.sweepcheck("report", *words, "--check", "-f", "json,junit", "-o", "merged",
                               expect=expect)
        self.sweepcheck("report", "merged", *options, "--check", "-f", "junit", expect=expect)
        return done.stdout

    def write_shard(self, index, count, unjudged=(), **contents):
        return self.write_run(f"{contents.get('command', 'run')}{index}", **contents,
                              shard={"index": index, "count": count, "unjudged": list(unjudged)})

    def in_every_format(self, *folders):
        self.sweepcheck("report", *folders, "-f", "all,json", "-o", "all")
        return {"html": Page(self.read("all/report.html")).text,
                "markdown": self.read("all/report.md").replace("\N{NO-BREAK SPACE}", " "),
                "csv": "".join(file.read_text() for file in self.folder.glob("all/*.csv")),
                "junit": self.read("all/junit.xml"), "json": self.read("all/results.json")}


class Formats(ReportTest):
    def test_a_real_run_becomes_a_page_with_its_story(self):
        results = self.results("run", "old-holder-keeps-young-child", "-c", "refgc",
                               "-c", "refgc-faulty:fault=drop-barrier", expect=1)
        self.sweepcheck("report", "out", "--planted", "refgc-faulty:*", "--check")
        text = Page(self.read("out/report.html")).text
        self.assertIn("1 on 1 collector", text)
        self.assertIn("1 of 1 caught", text)
        found = min(results["cases"][1]["violations"], key=lambda each: each["operations"])
        for told in (found["message"], found["replay"], found["story"][0]["text"],
                     self.read("out/" + found["trace"]).strip()):
            self.assertIn(told, text)

    def test_an_adapters_words_stay_text_in_every_format(self):
        self.sweepcheck("report", self.write_run("a", **everything(HOSTILE)), "--format", "all")
        page = Page(self.read("a/report.html"))
        self.assertIn(CLEANED, page.text)
        self.assertNotIn("script", page.tags)
        links = {link[1:] for link in page.values("href") if link != "data:,"}
        self.assertLessEqual(links, set(page.values("id")))
        for source in page.values("src"):
            kind, data = source.split(",")
            self.assertEqual(kind, "data:image/svg+xml;base64")
            ElementTree.fromstring(base64.b64decode(data))

        failure = ElementTree.parse(self.folder / "a/junit.xml").find(".//failure")
        self.assertEqual(failure.get("message"), CLEANED)
        self.assertEqual(self.rows("a/cases.csv")[0]["collector"], "'" + CLEANED)

        prose = re.sub(r"(?ms)^```$.*?^```$", "", self.read("a/report.md"))
        self.assertNotRegex(prose, r"(?<!\\)<script|(?m:^# h)")
        for line in prose.splitlines():
            if not line.startswith("<details"):
                self.assertNotIn("[l](u)", line)
        plots = re.findall(r"!\[.*\]\((.*)\)", prose)
        self.assertLessEqual({"plots/cpu-time.svg", "plots/external-memory.svg",
                              "plots/churn-size-5-heap.svg"}, set(plots))
        labels = {text for plot in plots
                  for text in ElementTree.parse(self.folder / "a" / plot).getroot().itertext()}
        self.assertLessEqual({"CPU time (ms)", "Objects made", "failed"}, labels)

    def test_the_matrix_marks_known_failures_and_leaves_out_faults(self):
        text = self.markdown(self.write_run("a", cases=[
            case("f/ok"), case("f/new", "fail", violation("crash")),
            case("f/old", "fail", violation(known=True, known_reason="upstream bug 7")),
            case("f/ok", collector="x:fault=quiet"), case("f/ok", collector="x:fault=none"),
            case("f/ok", "fail", violation(), collector="x:barrier=card,fault=loud")]),
            "--planted", "x:fault=quiet", "--planted", "*=loud")
        self.assertRegex(text, r"\| gc \| ✓ 1 \[\*\*✗ 1\*\*\]\(#\S+\) \[▲ 1\]\(#\S+\) \|")
        self.assertIn("| Case | gc | x:fault=none |", text)
        self.assertIn("| `x:fault=quiet` | **✗ missed** | 0 of 1 |", text)
        self.assertIn("| `x:barrier=card,fault=loud` | ✓ caught | 1 of 1 |", text)
        self.assertIn("upstream bug 7", text)
        self.assertLess(text.index("crash"), text.index("## Conformance"))

    def test_figures_have_intervals_and_what_is_missing_is_not_zero(self):
        counted = benchmark([1, 2, 3])
        for sample in counted["samples"]:
            sample["majors"] = 7
        folder = self.write_run("a", benchmarks=[counted, benchmark([1], "quiet"),
                                                 benchmark([1], "broken", outcome="fail")])
        text = self.markdown(folder)
        self.assertIn("| gc | 2,000 (578 to 6,926) | 2,000 |", text)  # t(2) = 4.303
        self.assertIn("| Collector | Majors |\n| --- | --: |\n| gc | 7 |\n\n", text)
        self.assertNotIn("| broken | 1", text)
        self.sweepcheck("report", folder, "-f", "csv,benchmark")
        self.assertEqual([row["majors"] for row in self.rows("a/benchmarks.csv")],
                         ["7", "7", "7", "", ""])
        figures = {each["name"]: (each["value"], each["unit"])
                   for each in json.loads(self.read("a/benchmark.json"))}
        self.assertEqual(figures["gc churn:size=5 cpu"], (2000, "ms"))
        self.assertFalse([name for name in figures if "broken" in name])

    def test_junit_fails_for_what_fails_a_run(self):
        self.write_run("a", complete=False, stale=[{"message": "list:3: gone"}], cases=[
            case("f/ok"), case("f/new", "fail", violation()), case("f/vague", "inconclusive"),
            case("f/old", "fail", violation(known=True)), case("f/ok", collector="other")])
        self.sweepcheck("report", "a", "-f", "junit")
        root = ElementTree.parse(self.folder / "a/junit.xml").getroot()
        self.assertEqual([root.get(key) for key in ("tests", "failures", "skipped", "errors")],
                         ["7", "2", "2", "1"])
        names = {(test.get("classname"), test.get("name")) for test in root.iter("testcase")}
        self.assertEqual(len(names), 7)
        self.assertIn("sweepcheck replay t.trace", root.find(".//*[@name='f/new']/failure").text)
        # GitLab shows an element's text, and not its message.
        self.assertIn("known failure", root.find(".//*[@name='f/old']/skipped").text)
        self.assertEqual(root.find(".//*[@classname='sweepcheck.stale']/failure").text,
                         "list:3: gone")

    def test_markdown_fits_a_step_summary(self):
        text = self.markdown(self.write_run("a", cases=[
            case(f"f/{i}", "fail", violation(message=f"{i}" + "x" * 4000)) for i in range(400)]))
        self.assertLess(len(text.encode()), 1 << 20)
        self.assertIn("left out", text)
        self.assertIn("## Conformance", text)

    def test_text_formats_need_only_the_standard_library(self):
        bare = self.folder / "python"
        bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -E -S "$@"\n')
        bare.chmod(0o755)
        environment = {**os.environ, "SWEEPCHECK_PYTHON": str(bare)}
        self.write_run("a", **everything("gc2"))
        self.sweepcheck("report", "a", "-f", "markdown,csv,junit,benchmark", env=environment)
        self.assertIn("<svg", self.read("a/plots/cpu-time.svg"))
        self.assertIn("lost", self.read("a/report.md"))
        self.sweepcheck("compare", "a", "a", env=environment)
        self.assertIn("python3-jinja2",
                      self.sweepcheck("report", "a", env=environment, expect=2).stderr)

    def test_a_trace_outside_the_folder_is_not_read(self):
        self.write_trace("private words")
        self.write_run("a", cases=[case(f"f/{i}", "fail", violation(trace=name, message=name))
                                   for i, name in enumerate(("../written.trace", "link.trace"))])
        (self.folder / "a/link.trace").symlink_to("../written.trace")
        self.assertNotIn("private words", self.markdown("a"))


class FirstScreen(ReportTest):
    def first_screen(self, **contents):
        return self.markdown(self.write_run("a", **contents)).partition("\n## ")[0]

    def test_known_failures_are_counted_and_linked_by_cause(self):
        def known(name, kind, reason, collector="gc"):
            return case(name, "fail", violation(kind, known=True, known_reason=reason),
                        collector=collector)
        text = self.first_screen(cases=[
            known("f/a", "crash", "no barrier"), known("f/b", "corruption", "no barrier"),
            known("f/a", "crash", "no barrier", "gc:mode=slow"), known("f/c", "crash", "no root")])
        self.assertIn("0 unexpected and 2 known", text)
        self.assertIn("- gc: [▲ no barrier](#violation-1) · [▲ no root](#violation-2)", text)
        self.assertIn("no barrier (3 sightings)", self.read("out/report.md"))

    def test_it_says_what_was_run(self):
        text = self.first_screen(commit="abc1234", arguments=["run", "a b"], cases=[case("f/a")])
        self.assertIn("at commit `abc1234`, on Test CPU", text)
        self.assertIn("sweepcheck run 'a b'", self.read("out/report.md"))

    def test_a_command_never_names_a_trace_that_has_gone(self):
        gone = violation(trace="traces/gone.trace", replay="sweepcheck replay traces/gone.trace")
        text = self.markdown(self.write_run("a", cases=[case("f/a", "fail", gone)]))
        self.assertIn("sweepcheck run -c gc f/a", text)
        self.assertNotIn("gone.trace", text)

    def test_the_reason_for_a_skip_is_in_the_text(self):
        self.sweepcheck("report", self.write_run("a", cases=[
            case("f/a"), case("f/b", "skip", reason="needs steps")]))
        self.assertIn("skip: needs steps", Page(self.read("a/report.html")).text)


class Check(ReportTest):
    def test_no_option_of_a_collector_inverts_it(self):
        for name in ("gc:fault=off", "gc:a=b,fault=leak", "refgc-faulty:fault=drop-barrier"):
            self.write_run("good", cases=[case("f/a", collector=name)])
            self.write_run("bad", cases=[case("f/a", "fail", violation(), collector=name)])
            self.write_run("found", searches=[search(violation(), collector=name)])
            for folder, status in (("good", 0), ("bad", 1), ("found", 1)):
                self.check(folder, expect=status)
                self.check(folder, "--planted", name, expect=1 - status)
            self.assertIn("## Unexpected violations", self.markdown("bad"))

    def test_planted_excuses_only_what_it_names(self):
        self.write_run("a", cases=[case("f/a", "fail", violation(), collector=name)
                                   for name in ("gc", "gc:x=1")])
        self.check("a", "--planted", "gc:*", expect=1)
        self.assertIn("matches no collector", self.refusal("a", "--planted", "cg*"))
        self.write_run("known", cases=[case("f/a", "fail", violation(known=True))])
        self.assertIn("missed", self.check("known", "--planted", "gc", expect=1))

    def test_a_bad_run_fails_it_alone_and_beside_a_good_one(self):
        self.write_run("good", cases=[case("f/a"), case("f/a", collector="idle")],
                       searches=[search(programs=5, conclusive=5)])
        self.check("good", expect=0)
        passed = {"cases": [case("f/a")]}
        for words, contents in (
                ("status 1", {**passed, "exit_status": 1}),
                ("status 2", {"cases": [case("f/a", "fail", violation())], "exit_status": 2}),
                ("stopped early", {**passed, "exit_status": None}),
                ("stopped early", {**passed, "complete": False, "sources": [{"complete": True}]}),
                ("was reclaimed", {"cases": [case("f/a", "pass", violation())]}),
                ("nothing was judged by 'run'", {}),
                ("nothing was judged on gc", {"cases": [case("f/a", "skip")]}),
                ("nothing was judged on gc", {"cases": [case("f/a", "inconclusive")]}),
                ("nothing was judged on idle", {**passed, "collectors": [{"collector": "idle"}]}),
                ("nothing was judged on gc", {"searches": [search(programs=5, conclusive=0)]}),
                ("no program of run", {**passed, "searches": [search(programs=5, conclusive=0)]}),
                ("nothing was judged", {"benchmarks": [benchmark([], outcome="skip")]}),
                ("nothing was judged", {"benchmarks": [benchmark([])]}),
                ("no worker 'x'", {"error": "no worker 'x'", "complete": False,
                                   "exit_status": None, "collectors": []}),
                ("lost #2", {**passed, "displaced": [
                    {"file": "failed-1.json", "arguments": ["fuzz"], "message": "lost #2"}]})):
            with self.subTest(words, contents=contents):
                self.write_run("bad", **contents)
                for folders in (["bad"], ["bad", "good"], ["good", "bad"]):
                    self.assertIn(words, self.check(*folders, expect=1))

    def test_a_known_failure_does_not_excuse_another_runs_failure(self):
        self.write_run("a", cases=[case("f/a", "fail", violation(known=True), variants=9)])
        self.write_run("b", cases=[case("f/a", "fail")])
        self.check("a", "b", expect=1)

    def test_a_collector_that_was_not_named_may_skip_everything(self):
        for words, status in ((["run", "moving"], 0), (["run", "-c", "gc", "-c", "idle"], 1),
                              (["run", "-cidle"], 1), (["run", "--collector=idle"], 1)):
            self.check(self.write_run("a", arguments=words, cases=[
                case("f/a"), case("f/a", "skip", collector="idle")]), expect=status)

    def test_a_collector_must_be_judged_by_some_shard(self):
        common = {"arguments": ["run"], "cases": [case("f/a")]}
        first = self.write_shard(1, 2, ["idle", "gc"], **common)
        self.check(first, self.write_shard(2, 2, **common), expect=0)
        self.check(first, self.write_shard(2, 2, ["idle"], **common), expect=1)
        self.assertEqual(json.loads(self.read("merged/results.json"))["untested"],
                         [{"message": "nothing was judged on idle"}])

    def test_a_shard_that_ended_in_an_error_is_told_with_it(self):
        failed = {"error": "no worker 'x'", "complete": False, "exit_status": None}
        first = self.write_shard(1, 2, cases=[case("f/a")])
        for second in (self.write_shard(2, 2, **failed), self.write_run("early", **failed)):
            self.assertIn("no worker 'x'", self.refusal(first, second, "--check"))

    def test_a_signature_is_spelled_only_where_an_older_file_lacks_it(self):
        found = [violation(signature="as=written"), violation(path="set", slot="element")]
        merged = self.merged(self.write_run("a", cases=[case("f/a", "fail", *found)]))
        self.assertEqual([each["signature"] for each in merged["cases"][0]["violations"]],
                         ["as=written", "premature-sweep shape=array slot=element path=set"])

    def test_an_entry_is_stale_if_no_older_shard_showed_it(self):
        for index, lines in ((1, (3, 4)), (2, (3, 5))):
            unshown = [{"collector": "gc", "line": line, "message": f"list{index}:{line}: gone"}
                       for line in lines]
            self.write_run(f"s{index}", cases=[case(f"f/{index}")],
                           shard={"index": index, "count": 2, "unshown": unshown})
        told = self.check("s1", "s2", expect=1)
        self.assertIn("list1:3: gone", told)
        self.assertEqual(told.count("gone"), 1)


class Contents(ReportTest):
    def test_a_format_with_nothing_to_hold_is_refused(self):
        self.write_run("times", benchmarks=[benchmark([1])])
        self.write_run("cases", cases=[case("f/a")])
        self.write_run("failed", benchmarks=[benchmark([], outcome="fail")])
        for folder, name, status in (("cases", "benchmark", 2), ("failed", "benchmark", 2),
                                     (self.write_run("empty"), "csv", 2), ("cases", "all", 0)):
            self.sweepcheck("report", "times", "-f", "csv,benchmark", "-o", "out")
            self.sweepcheck("report", folder, "-f", name, "-o", "out", expect=status)
            earlier = "benchmarks.csv" if name == "csv" else "benchmark.json"
            self.assertFalse((self.folder / "out" / earlier).exists())
        self.assertIn("FAILED", self.sweepcheck("report", "times", "failed", self.write_run(
            "other", benchmarks=[benchmark([1], "other")]), "-f", "benchmark").stderr)

    def test_every_format_tells_what_fails_the_check(self):
        self.write_run("empty")
        self.write_run("error", error="no such worker", complete=False, exit_status=None)
        self.write_run("displaced", cases=[case("f/a")], displaced=[
            {"file": "failed-1.json", "arguments": ["fuzz"], "message": "lost a child"}])
        for name, text in self.in_every_format("empty", "error", "displaced").items():
            for words in ("nothing was judged", "no such worker", "lost a child", "failed-1.json"):
                self.assertIn(words, text, name)

    def test_a_missed_bound_is_a_failure_of_its_own_kind(self):
        refused = over_a_bound(rule="memory.limit", message="an allocation failed")
        self.write_run("a", searches=[search(over_a_bound())], cases=[
            case("f/derived", "fail", over_a_bound()),
            case("f/marked", "fail", over_a_bound(rule="memory.other", policy=True)),
            case("f/known", "fail", over_a_bound(known=True)), case("f/refused", "fail", refused),
            case("f/both", "fail", over_a_bound(), violation("native-leak"))])
        texts = self.in_every_format("a")
        for text in texts["html"], texts["markdown"]:
            self.assertIn("2 failed (0 known), 3 over a bound (1 known)", text)
            self.assertRegex(text, "✗ 2.*◆ 2.*△ 1")
            self.assertIn("◆ gc: memory-bound (over a bound) in f/both", text)
            self.assertIn("✗ gc: memory-bound in f/refused", text)
            self.assertIn("✗ gc: native-leak", text)
        root = ElementTree.fromstring(texts["junit"])
        self.assertEqual({test.get("name"): test[0].get("type") for test in root.iter("testcase")},
                         {"f/derived": "over-a-bound", "f/marked": "over-a-bound", "f/known": None,
                          "run": "over-a-bound", "f/refused": "memory-bound",
                          "f/both": "native-leak"})
        self.assertEqual({row["case"] for row in self.rows("all/cases.csv")
                          if row["policy"] == "True"}, {"f/derived", "f/marked", "f/known"})
        self.write_run("b", cases=[case("f/refused", "fail", over_a_bound())])
        self.assertIn("f/refused: over a bound", self.check("b", expect=1))
        self.assertIn("f/refused: an allocation failed", self.check("b", "a", expect=1))

    def test_a_search_shows_its_conclusive_share(self):
        texts = self.in_every_format(self.write_run("a", searches=[
            search(programs=37888, conclusive=141),
            search(collector="idle", programs=9, conclusive=0)]))
        self.assertIn("| 37,888 | 0.4% |", texts["markdown"])
        self.assertRegex(texts["markdown"], r"\| idle .* 0.0% .*\? no program was conclusive")
        self.assertIn("inconclusive: no program", texts["junit"])
        self.assertEqual([row["verdict"] for row in self.rows("all/searches.csv")],
                         ["pass", "inconclusive"])

    def test_environments_and_controls_are_merged_and_shown(self):
        def shard(index, params, **controls):
            return self.write_shard(index, 2, cases=[case(f"f/{index}")], collectors=[
                {"collector": "gc", "environment": {"PARAMS": params}, "controls": controls}])
        first = shard(1, "minor=split", insertion="seen", deletion="unseen")
        second = shard(2, "minor=split", deletion="seen", other="not offered")
        for name, text in self.in_every_format(first, second).items():
            for words in ("minor=split", "insertion", "unseen", "not offered"):
                self.assertIn(words, text, name)
        self.assertRegex(self.refusal(first, shard(2, "minor=simple")),
                         "different environments: PARAMS=minor=split, and PARAMS=minor=simple")

    def test_samples_from_different_environments_are_not_pooled(self):
        runs = [self.write_run(name, benchmarks=[benchmark([1])],
                               collectors=[{"collector": "gc", "environment": {"HEAP": name}}])
                for name in "ab"]
        self.assertEqual([each["collector"] for each in self.merged(*runs)["benchmarks"]],
                         ["gc", "gc (HEAP=b)"])


class Merging(ReportTest):
    def test_a_merged_violation_keeps_its_shortest_trace(self):
        runs = [self.write_run(f"run{i}", searches=[search(violation(operations=i))])
                for i in (2, 1, 3)]
        (found,) = self.merged(*runs)["searches"][0]["violations"]
        self.assertEqual((found["operations"], found["count"]), (1, 3))

    def test_a_run_may_stop_once_its_fault_is_caught(self):
        self.sweepcheck("run", "barrier", "--fail-fast", "-c", "refgc-faulty:fault=drop-barrier",
                        "--out", "out", expect=1)
        self.assertFalse(self.merged("out")["complete"])
        self.assertTrue(self.merged("out", "--planted", "refgc-faulty:*")["complete"])

    def test_a_missing_or_unfinished_shard_is_an_error(self):
        first, third = self.write_shard(1, 3), self.write_shard(3, 3)
        self.assertIn("shard 2/3 is missing", self.refusal(first, third, first))
        self.assertIn("is missing",
                      self.refusal(first, third, self.write_shard(2, 3, command="fuzz")))
        self.assertIn("run2/results.json: shard 2/3 stopped early",
                      self.refusal(first, third, self.write_shard(2, 3, complete=False)))
        self.assertIn("and more", self.refusal(self.write_shard(1, 10 ** 12)))

    def test_one_failure_outweighs_any_passes(self):
        runs = [self.write_run("a", cases=[case("f/x")]),
                self.write_run("b", cases=[case("f/x", "fail", violation())]),
                self.write_run("c", cases=[case("f/x")])]
        (found,) = self.merged(*runs)["cases"]
        self.assertEqual((found["outcome"], found["outcomes"]), ("fail", {"pass": 2, "fail": 1}))

    def test_samples_are_pooled_only_for_one_version_on_one_machine(self):
        def run(folder, version, **more):
            return self.write_run(folder, benchmarks=[benchmark([1, 2])], **more,
                                  collectors=[{"collector": "gc", "version": version}])
        merged = self.merged(run("a", "1"), run("b", "1"), run("c", "2"))["benchmarks"]
        self.assertEqual([(each["collector"], len(each["samples"])) for each in merged],
                         [("gc", 4), ("gc (2)", 2)])
        self.assertIn("different machines",
                      self.refusal("a", run("d", "1", machine={**MACHINE, "cores": 64})))

    def test_merging_never_overwrites_a_run(self):
        before = self.read(self.write_run("a") + "/results.json")
        self.sweepcheck("report", "a", "-f", "json", expect=2)
        self.sweepcheck("report", self.write_run("b"), "-f", "json", "-o", "a", expect=2)
        self.assertEqual(self.read("a/results.json"), before)

    def test_a_bad_file_is_named_with_its_cause(self):
        good = self.read(self.write_run("a", benchmarks=[benchmark([1.5])]) + "/results.json")
        for text, cause in (
                ("", "is empty"), (good[:30], "truncated"), (good[:-1], "truncated"),
                (good[:good.index("true") + 2], "truncated"), ("<html>", "not JSON"),
                ("[]", "not a sweepcheck"), ('{"results": []}', "not a sweepcheck"),
                ("[" * 100000, "not a sweepcheck"), ('{"format": 2}', "newer sweepcheck"),
                (good.replace("1.5", '"x"'), "benchmarks[0].samples[0].cpu_s should be a number"),
                (good.replace("1.5", "NaN"), "out of range"),
                (good.replace('"workload"', '"w"'), "benchmarks[0] has no 'workload'")):
            with self.subTest(cause):
                (self.folder / "a/results.json").write_text(text)
                self.assertRegex(self.refusal("a"), f"a/results.json: .*{re.escape(cause)}")
        self.assertIn("absent/results.json: No such file", self.refusal("absent"))
