"""sweepcheck bench and sweepcheck experiment. Nothing here depends on how long a run takes."""
import json
import math
import os
import re
import shutil
import unittest
from fnmatch import fnmatch

from support import BUILD, IS_SANITIZED, MOCKS, WORKERS, CommandTest

MIB = 1 << 20
FIVE_CALLS = MOCKS / "five_calls"
CLASSICS = ["gcbench:size=12", "binary-trees:size=10", "churn:size=30000"]
SMALL = [*CLASSICS, "barrier-*:size=3", "lru-cache:size=10000", "fragmentation:size=1",
         "spike:size=1", "threads-*:size=2000,threads=2", "unprotected:size=200",
         "coroutines:size=20", "external-images*:size=8", "floating-garbage:size=1"]
APPLICATIONS = ["app-*", "heldout-*"]
HUGE_PAGES = "/sys/kernel/mm/transparent_hugepage/enabled"
THREADED = {"threads-private", "threads-shared"}


def needs_worker(name):
    return unittest.skipUnless((WORKERS / name).exists(), f"needs the {name} worker")


def needs_tool(name):
    return unittest.skipUnless(shutil.which(name) and not IS_SANITIZED, f"needs {name}")


class BenchTest(CommandTest):
    def bench(self, *arguments, runs=1, expect=0):
        return self.results("bench", *arguments, "--runs", runs, expect=expect)["benchmarks"]

    def sample(self, workload, collector="refgc"):
        return self.bench(workload, "-c", collector)[0]["samples"][0]


class Workloads(BenchTest):
    def test_every_workload_but_the_applications_runs_on_refgc(self):
        lines = self.sweepcheck("list", "workloads").stdout.splitlines()
        listed = [line.split()[0] for line in lines]
        entries = self.bench(*SMALL, "-c", "refgc", "-c", "refgc:through=registers")
        listed = [name for name in listed if not any(fnmatch(name, each) for each in APPLICATIONS)]
        self.assertEqual([entry["workload"] for entry in entries[::2]], listed)
        self.assertEqual({entry["outcome"] for entry in entries[::2]}, {"pass"})
        self.assertEqual({entry["workload"] for entry in entries if entry["outcome"] != "pass"},
                         THREADED)
        self.assertEqual([entry["through"] for entry in entries[:2]], ["native", "registers"])

    def test_every_collector_gets_the_right_answers(self):
        entries = self.bench(*SMALL, "-j", 2)
        classics = [entry for entry in entries if entry["workload"] == "gcbench"]
        self.assertEqual({entry.get("through") for entry in classics}, {"native"})

    def test_five_calls_are_enough(self):
        entries = self.bench(*SMALL, "-c", FIVE_CALLS)
        skipped = {entry["workload"] for entry in entries if entry["outcome"] == "skip"}
        self.assertEqual(skipped, {"barrier-scattered", "barrier-copy", "unprotected", "coroutines",
                                   "external-images", "external-images-unreported",
                                   "floating-garbage", *THREADED})

    def test_a_collector_without_a_trigger_is_paced(self):
        entry, = self.bench("binary-trees:size=12", "-c", FIVE_CALLS)
        self.assertTrue(entry["is_paced"])
        self.assertGreater(entry["samples"][0]["majors"], 1)

    def test_lost_stores_give_no_figure(self):
        entries = self.bench(*CLASSICS, "barrier-old-to-young:size=3", "lru-cache:size=10000",
                             "fragmentation:size=1", "spike:size=1", "-c",
                             f"{FIVE_CALLS}:flaw=forgets", expect=1)
        for entry in entries:
            with self.subTest(entry["workload"]):
                self.assertEqual((entry["outcome"], entry["samples"]), ("fail", []))
                self.assertNotIn("summary", entry)
        for entry in entries[1:4]:
            self.assertRegex(entry["reason"], "^wrong answer: ")

    def test_churn_notices_a_collector_that_drops_its_barrier(self):
        entry, = self.bench("churn:size=300000", "-c", "refgc-faulty:fault=drop-barrier,promote=1",
                            expect=1)
        self.assertEqual(entry["outcome"], "fail")

    def test_spike_sees_memory_returned(self):
        sample = self.sample("spike:size=64")
        self.assertGreater(sample["peak_rss_bytes"], 64 * MIB)
        self.assertLess(sample["collected_rss_bytes"], sample["peak_rss_bytes"] / 2)

    def test_old_garbage_floats_longer_only_under_generations(self):
        generational = self.sample("floating-garbage:size=16")
        whole = self.sample("floating-garbage:size=16", "refgc-nongen")
        self.assertLess(generational["young_unreclaimed"], 0.01)
        self.assertGreater(generational["old_float_p50_bytes"],
                           4 * generational["young_float_p50_bytes"])
        self.assertEqual(whole["old_float_p50_bytes"], whole["young_float_p50_bytes"])


class Applications(BenchTest):
    """On three collectors only, to keep the suite short."""

    def skipped_on(self, collector):
        entries = self.bench("--quick", *APPLICATIONS, "-c", collector)
        return {entry["workload"]: entry["reason"] for entry in entries
                if entry["outcome"] != "pass"}

    def test_refgc_runs_them_all(self):
        self.assertEqual(self.skipped_on("refgc"), {})

    @needs_worker("libgc")
    def test_libgc_runs_them_all(self):
        self.assertEqual(self.skipped_on("libgc"), {})

    @needs_worker("lua")
    def test_a_heap_of_handles_skips_only_what_it_lacks(self):
        self.assertEqual(self.skipped_on("lua"), {
            "app-mazes": "needs references in thousands of frames, and not a few handles",
            "app-symbols": "the adapter's native.h has no weak references"})

    def test_registers_give_no_access_to_bytes(self):
        entry, = self.bench("app-file-store", "-c", "refgc:through=registers")
        self.assertEqual((entry["outcome"], entry["reason"]),
                         ("skip", "needs a native.h with access to bytes, and not registers"))


class Threads(BenchTest):
    def assert_safepoints_are_timed(self, collector):
        entries = self.bench("threads-private:size=10000,threads=3",
                             "threads-shared:threads=3,size=150000", "-c", collector)
        for entry in entries:
            sample, = entry["samples"]
            self.assertEqual(entry["threads"], 3)
            self.assertTrue(sample["safepoint_p50_s"] <= sample["safepoint_max_s"]
                            <= sample["safepoint_total_s"] <= sample["pause_total_s"]
                            < sample["wall_s"], sample)
            self.assertLessEqual(sample["safepoint_max_s"], sample["pause_max_s"])
        self.assertGreater(entries[0]["samples"][0]["safepoint_max_s"], 0)

    def test_refgc_times_its_safepoints(self):
        self.assert_safepoints_are_timed("refgc")

    @needs_worker("libgc")
    def test_libgc_times_its_safepoints(self):
        self.assert_safepoints_are_timed("libgc")

    @needs_worker("mono")
    def test_mono_times_its_safepoints(self):
        self.assert_safepoints_are_timed("mono")

    def test_the_default_is_one_thread_and_one_for_each_core(self):
        entries = self.bench("threads-shared:size=100", "gcbench:size=6", "-c", "refgc")
        self.assertEqual([entry.get("threads") for entry in entries],
                         [*sorted({1, min(len(os.sched_getaffinity(0)), 256)}), None])

    def test_the_table_and_the_report_tell_the_counts_apart(self):
        out = self.folder / "threads"
        works = [f"threads-private:size=10000,threads={threads}" for threads in (1, 2)]
        table = self.sweepcheck("bench", *works, "-c", "refgc", "-c", "refgc:promote=2",
                                "--runs", 1, "--out", out).stdout
        for words in (*works, "wall ratio", "max safepoint us"):
            self.assertIn(words, table)
        self.sweepcheck("report", out, "--format", "markdown", "--out", out / "report")
        report = "".join(page.read_text() for page in (out / "report").glob("*.md"))
        for words in (*works, "Wall over refgc", "Time to safepoint", "Longest to safepoint"):
            self.assertIn(words, report)

    def test_a_native_header_need_not_have_threads(self):
        entry, = self.bench("threads-shared:threads=2", "-c", MOCKS / "copying")
        self.assertEqual((entry["outcome"], entry["reason"]),
                         ("skip", "the adapter's native.h has no thread calls"))


class Figures(BenchTest):
    def test_ratios_are_paired_with_the_first_collector_that_passed(self):
        failed, first, second = self.bench("gcbench:size=14", "-c", f"{FIVE_CALLS}:flaw=crashes",
                                           "-c", "refgc", "-c", "refgc-card", runs=3, expect=1)
        self.assertRegex(failed["reason"], r"signal 6")
        self.assertNotIn("ratios", first)
        self.assertEqual(second["ratios"]["baseline"], "refgc")
        ratios = [theirs["cpu_s"] / ours["cpu_s"]
                  for ours, theirs in zip(first["samples"], second["samples"])]
        self.assertEqual(len(ratios), 3)
        self.assertAlmostEqual(second["ratios"]["cpu_s"]["mean"], math.prod(ratios) ** (1 / 3), 4)

    def test_the_timeline_agrees_with_the_sample(self):
        entry, = self.bench("binary-trees:size=14", "-c", "refgc")
        sample, timeline = entry["samples"][0], entry["timeline"]
        for table in timeline.values():
            self.assertEqual(len({len(column) for column in table.values()}), 1)
        self.assertEqual(timeline["rss"]["time_s"], sorted(timeline["rss"]["time_s"]))
        self.assertEqual(len(timeline["collections"]["time_s"]), sample["pauses"])
        self.assertEqual(sample["pauses"], sample["minors"] + sample["majors"])
        self.assertEqual(max(timeline["checkpoints"]["live_bytes"]), (2 ** 16 - 1) * 16)
        self.assertTrue(0 < timeline["utilisation"]["minimum"][-1] < 1)
        self.assertTrue(0 < sample["pause_p50_s"] <= sample["pause_max_s"]
                        <= sample["pause_total_s"] < sample["wall_s"] < sample["process_wall_s"])

    def test_long_tables_are_thinned(self):
        entry, = self.bench("floating-garbage:size=1", "-c", "refgc")
        iterations = entry["timeline"]["checkpoints"]["iteration"]
        self.assertEqual((len(iterations), iterations[0], iterations[-1]), (400, 1, 1000))

    def test_what_is_not_reported_is_absent_and_none_is_zero(self):
        self.assertNotIn("pauses", self.sample("gcbench:size=6", FIVE_CALLS))
        sample = self.sample("gcbench:size=6")
        self.assertEqual((sample["minors"], sample["majors"], sample["pauses"]), (0, 0, 0))
        self.assertNotIn("pause_max_s", sample)

    def test_the_least_heap_is_near_the_live_bytes(self):
        limited, unlimited = self.bench("binary-trees:size=13", "--heap-curve", "-c", "refgc", "-c",
                                        FIVE_CALLS)
        curve, live = limited["heap_curve"], limited["samples"][0]["peak_live_bytes"]
        self.assertTrue(live <= curve["minimum_bytes"] <= 2 * live, curve["minimum_bytes"])
        self.assertEqual([point["multiple"] for point in curve["points"]], [1, 1.5, 2, 3, 4, 6])
        roomy = curve["points"][2:]
        pauses = [point["samples"][0]["pauses"] for point in roomy]
        self.assertGreater(pauses[0], pauses[-1])
        self.assertTrue(all(point["lower_bound_overhead"]["mean"] >= 1 for point in roomy))
        self.assertIn("heap limit", unlimited["heap_curve"]["reason"])

    @needs_worker("libgc")
    def test_a_fixed_heap_is_used_where_a_ceiling_is_not(self):
        able, unable = self.bench("binary-trees:size=12", "--heap-curve", "--fixed-heap-curve",
                                  "-c", "libgc", "-c", "libgc:heap-mib=1")
        ceiling, fixed = (able[key]["points"][-1] for key in ("heap_curve", "fixed_heap_curve"))
        self.assertEqual(fixed["limit_bytes"], 6 * able["fixed_heap_curve"]["minimum_bytes"])
        self.assertLess(fixed["samples"][0]["majors"], ceiling["samples"][0]["majors"])
        self.assertGreaterEqual(fixed["lower_bound_overhead"]["mean"], 1)
        self.assertEqual(unable["fixed_heap_curve"],
                         {"reason": "the adapter cannot fix its heap's size"})

    def test_children_count_in_time_and_memory(self):
        alone = self.sample("gcbench:size=6", FIVE_CALLS)
        self.assertNotIn("children_cpu_s", alone)
        for flaw in "waits-for-a-child", "starts-a-daemon":
            with self.subTest(flaw):
                sample = self.sample("gcbench:size=6", f"{FIVE_CALLS}:flaw={flaw}")
                self.assertTrue(sample["cpu_s"] > sample["children_cpu_s"] > 0.07, sample)
                self.assertAlmostEqual(sample["user_s"] + sample["system_s"], sample["cpu_s"], 2)
                self.assertGreater(sample["peak_rss_bytes"], alone["peak_rss_bytes"] + 31 * MIB)

    @unittest.skipUnless(os.path.exists(HUGE_PAGES), "needs transparent huge pages")
    def test_huge_pages_are_recorded_and_can_be_refused(self):
        worker = self.folder / "worker"
        worker.write_text(f'#!/bin/sh\ngrep THP_enabled /proc/self/status >"$0.status"\n'
                          f'exec "{WORKERS / "refgc"}" "$@"\n')
        worker.chmod(0o755)
        words = ["bench", "gcbench:size=6", "--runs", 1, "-c", worker]
        usual = self.results(*words)["machine"]["huge_pages"].split(",")[0]
        with open(HUGE_PAGES) as choices:
            self.assertIn(f"[{usual}]", choices.read())
        results = self.results(*words, "--no-huge-pages")
        self.assertEqual(results["machine"]["huge_pages"], f"{usual}, but off for the workers")
        self.assertEqual((self.folder / "worker.status").read_text().split()[1], "0")
        self.assertNotIn("children_cpu_s", results["benchmarks"][0]["samples"][0])

    def test_a_barrier_is_a_difference_and_its_loop_is_timed_alone(self):
        sample = self.sample("barrier-old-to-young:size=9")
        self.assertAlmostEqual(sample["barrier_ns"], sample["store_ns"] - sample["raw_store_ns"], 5)
        self.assertGreater(sample["empty_loop_ns"], 0)

    def test_the_terminal_the_results_and_the_report_agree_across_workloads(self):
        table = self.sweepcheck("bench", *CLASSICS, "barrier-same-slot:size=1", "-c", "refgc", "-c",
                                "refgc:through=registers", "--runs", 3, "--out", "out").stdout
        results = json.loads((self.folder / "out/results.json").read_text())
        overall, = results["overall"]
        self.assertEqual((overall["baseline"], overall["workloads"]), ("refgc", CLASSICS))
        cpu = overall["cpu_s"]
        ratios = [entry["ratios"]["cpu_s"]["mean"] for entry in results["benchmarks"][1:6:2]]
        self.assertAlmostEqual(cpu["mean"], math.prod(ratios) ** (1 / 3), 4)
        self.assertAlmostEqual(cpu["median"], sorted(ratios)[1], 4)
        self.assertIn("Geometric means across workloads, against refgc", table)
        self.sweepcheck("report", "out", "--format", "markdown", "--no-plots")
        report = (self.folder / "out/report.md").read_text()
        shown = re.search(r"registers \| 3 \| (\S+)× \((\S+) to (\S+)\)", report).groups()
        for text, key in zip(shown, ("mean", "low", "high")):
            self.assertAlmostEqual(float(text), cpu[key], delta=0.051)
        self.assertIn("Overwrites old slots at random with 30,000 fresh lists", report)

    @needs_tool("hyperfine")
    def test_hyperfine_times_the_same_command(self):
        worker = self.folder / "a worker's path"
        worker.symlink_to(WORKERS / "refgc")
        entry, = self.bench("gcbench:size=8", "--hyperfine", "-c", f"{worker}:promote=2", runs=3)
        self.assertEqual(len(entry["hyperfine"]["times_s"]), 3)
        self.assertRegex(entry["hyperfine"]["command"], r"promote=2'? --bench '?gcbench:size=8")

    @needs_tool("valgrind")
    def test_callgrind_sees_a_barrier_only_where_there_is_one(self):
        barrier, none = (entry["instructions"] for entry in self.bench(
            "barrier-young-to-young:size=2", "--instructions", "-c", "refgc", "-c", "refgc-nongen"))
        self.assertGreater(barrier["per_store"], barrier["per_raw_store"] + 1)
        if "CMAKE_BUILD_TYPE:STRING=Debug" not in (BUILD / "CMakeCache.txt").read_text():
            self.assertAlmostEqual(none["per_store"], none["per_raw_store"], delta=0.1)

    @needs_worker("libgc")
    def test_libgc_can_be_tuned(self):
        stock, tuned = (entry["samples"][0] for entry in self.bench(
            "binary-trees:size=14", "-c", "libgc", "-c",
            "libgc:interior=off,allocation=inline,heap-mib=16"))
        self.assertLess(tuned["majors"], stock["majors"] / 4)
        refused = self.sweepcheck("bench", "-c", "libgc:allocation=inline", expect=2)
        self.assertIn("needs interior=off", refused.stderr)


class Mistakes(BenchTest):
    def test_bad_arguments_are_named(self):
        for arguments, complaint in (
                (["gcbnech"], "unknown workload 'gcbnech'; the nearest is 'gcbench'"),
                (["gcbench:size=99"], "N from 6 to 26"), (["churn:depth=3"], "not 'depth=3'"),
                (["gcbench:threads=2"], "gcbench has one thread"),
                (["threads-shared:size=100,threads=0"], "N from 1 to 256, not 'threads=0'"),
                (["nothing*"], "unknown workload"), (["--runs", "0"], "--runs takes")):
            with self.subTest(arguments):
                done = self.sweepcheck("bench", "-c", "refgc", *arguments, expect=2)
                self.assertIn(complaint, done.stderr)
        self.assertIn("the nearest is 'unprotected'",
                      self.sweepcheck("experiment", "unprotect", expect=2).stderr)

    def test_the_help_gives_the_defaults_that_apply(self):
        for command in "bench", "experiment":
            words = " ".join(self.sweepcheck(command, "--help").stdout.split())
            self.assertIn("Workers at a time (1)", words)
            self.assertIn("one run may take (300)", words)
        self.assertEqual(self.results("bench", "gcbench:size=6", "-c", "refgc")["jobs"], 1)

    def test_a_missing_tool_is_named_before_anything_runs(self):
        done = self.sweepcheck("bench", "-c", "refgc", "--hyperfine", expect=2,
                               env=os.environ | {"PATH": str(self.folder)})
        self.assertIn("--hyperfine needs hyperfine", done.stderr)

    def test_limits_end_a_run(self):
        entry, = self.bench("gcbench", "-c", f"{FIVE_CALLS}:flaw=hangs", "--timeout", 0.2, expect=1)
        self.assertEqual(entry["reason"], "took over 0.2 s")
        entry, = self.bench("external-images-unreported", "-c", "refgc", "--memory-limit", "64M",
                            expect=1)
        self.assertIn("--memory-limit", entry["reason"])

    def test_rss_is_read_for_a_user_in_many_groups(self):
        try:
            results = self.results("bench", "gcbench:size=6", "-c", "refgc", "--runs", 1,
                                   extra_groups=range(10000, 12000))
        except OSError:
            self.skipTest("needs the right to join groups")
        sample, = results["benchmarks"][0]["samples"]
        self.assertGreaterEqual(sample["peak_rss_bytes"], sample["final_rss_bytes"])
        self.assertGreater(sample["final_rss_bytes"], 1 << 20)

    def test_a_runtime_may_print(self):
        self.assertGreater(self.sample("gcbench:size=8", f"{FIVE_CALLS}:flaw=chatters")["cpu_s"], 0)


class Experiments(CommandTest):
    def experiment(self, name, collector):
        results = self.results("experiment", name, "--quick", "-c", collector)
        return {entry["variant"]: entry for entry in results["experiments"]}

    def assert_only_unprotected_are_remembered(self, entry):
        self.assertEqual(
            (entry["remembered_after_protected"], entry["remembered_after_unprotected"]), (0, 100))

    def test_unprotected_on_refgc(self):
        entry = self.experiment("unprotected", "refgc")["shapes"]
        self.assert_only_unprotected_are_remembered(entry)
        self.assertEqual(entry["minors"]["unprotected_share"], [n / 10 for n in range(11)])

    @needs_worker("ruby.unprotected.string-and-time")
    def test_unprotected_on_ruby(self):
        results = self.results("experiment", "unprotected", "--quick", "-c", "ruby")
        if not results["collectors"][0]["version"].startswith("3.1"):
            self.skipTest("later versions protect Time")
        self.assertEqual(len(results["experiments"]), 2)
        for entry in results["experiments"]:
            self.assert_only_unprotected_are_remembered(entry)

    @needs_worker("libgc")
    def test_stacks_on_libgc(self):
        entries = self.experiment("coroutine-stacks", "libgc")
        self.assertEqual({variant: entry["finding"] for variant, entry in entries.items()},
                         {"heap": "crash", "carved": "lost", "registered": "correct"})

    def test_refgc_names_an_unregistered_stack(self):
        entries = self.experiment("coroutine-stacks", "refgc")
        self.assertIn("unregistered stack", entries["heap"]["detail"])
        self.assertEqual((entries["registered"]["objects"], entries["registered"]["lost"]), (3, 0))

    def test_reporting_bounds_external_memory(self):
        entries = self.experiment("external-memory", "refgc")
        reported, unreported = entries["reported"], entries["unreported"]
        self.assertEqual(unreported["collections"], 0)
        self.assertGreater(unreported["peak_rss_bytes"], 100 * 600 * 600 * 4)
        self.assertLess(reported["peak_rss_bytes"], unreported["peak_rss_bytes"] / 2)
        self.assertEqual(reported["checkpoints"]["iteration"], list(range(1, 101)))

    @needs_worker("ruby")
    def test_ruby_heeds_a_report_only_at_an_xmalloc(self):
        self.assertEqual(
            self.experiment("external-memory", "ruby:structs=malloc")["reported"]["collections"], 0)
