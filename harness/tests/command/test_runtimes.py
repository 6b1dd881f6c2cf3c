"""The suite shows the defects of the packaged runtimes, and blames them for nothing else."""
import os
import subprocess
import unittest

from support import WORKERS, CommandTest, violations


class RuntimeTest(CommandTest):
    def shown(self, collector, version, *arguments, expect=0):
        results = self.results(*arguments, "-c", collector, "--no-shrink", expect=None)
        if results["collectors"][0]["version"] != version:
            self.skipTest(f"needs version {version}")
        self.assertEqual(results["exit_status"], expect)
        return violations(results)

    def signatures(self, collector, version, case):
        return {(found["kind"], found.get("shape") or None, found.get("slot") or None)
                for found in self.shown(collector, version, "run", case)}

    def replays_cleanly(self, collector, *operations):
        self.sweepcheck("replay", self.write_trace(*operations), "-c", collector, "--no-shrink")

    def passes_with_threads(self, collector, *cases):
        results = self.results("run", "-c", collector, "--variants=8",
                               *[f"threads/{case}" for case in cases])
        self.assertEqual([case["outcome"] for case in results["cases"]], ["pass"] * len(cases))

    def told_by_worker(self, worker, option, variables, *operations):
        """What the collector logs while the worker replays these alone."""
        done = subprocess.run([WORKERS / worker, option, "--replay", self.write_trace(*operations)],
                              env={**os.environ, **variables}, text=True, timeout=100, check=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return done.stdout


@unittest.skipUnless((WORKERS / "libgc").exists(), "needs the libgc worker")
class Libgc(RuntimeTest):
    def test_a_heap_that_grew_in_pieces_may_refuse_a_large_request(self):
        self.replays_cleanly("libgc", "limit-heap 4194304", "garbage 1000 atomic 0 4000", "settle",
                             "automatic on", "new r0 atomic 0 1400000")

    def test_the_first_link_may_find_the_heap_full(self):
        filling = [line for slot in range(30000)
                   for line in ("new r2 plain", f"store r1 {slot} r2 via store-and-dirty")]
        self.replays_cleanly("libgc", "new r0 links 2", "new r1 plain 40000", "limit-heap 65536",
                             *filling, "store r0 0 r1 via disappearing-link")

    def test_threads_keep_what_they_hold_in_every_mode(self):
        for mode in ("plain", "mprotect", "manual"):
            self.passes_with_threads(f"libgc:mode={mode}", "coroutine-moves-between-threads",
                                     "stores-at-once")

    def test_a_step_may_find_another_thread_in_a_coroutine(self):
        for mode in ("mprotect", "manual"):
            self.replays_cleanly(f"libgc:mode={mode}", "start-thread t1", "step",
                                 "new r0 coroutine", "resume r0", "switch t0 polling",
                                 "finish-cycle")

    def test_a_thread_can_start_in_a_full_heap(self):
        filling = [line for slot in range(30000)
                   for line in ("new r2 plain", f"store r1 {slot} r2 via store-and-dirty")]
        self.replays_cleanly("libgc", "new r1 plain 40000", "limit-heap 65536", *filling,
                             *[f"start-thread t{number}" for number in range(1, 8)])

    def test_only_its_setting_has_a_second_marker(self):
        for setting, has_helper in (("default", False), ("parallel-marking", True)):
            told = self.told_by_worker("libgc", f"setting={setting}",
                                       {"GC_PRINT_VERBOSE_STATS": "1"}, "start-thread t1", "major")
            self.assertEqual("Started 1 mark helper threads" in told, has_helper)
            self.assertEqual("Starting marking for mark phase" in told, has_helper)


@unittest.skipUnless((WORKERS / "mono").exists(), "needs the mono worker")
class Mono(RuntimeTest):
    def test_a_large_allocation_fails_at_the_limit_without_a_collection(self):
        found = self.shown("mono", "6.8.0.105", "run", "reclaim/steady-ring-under-a-fixed-limit")
        self.assertEqual({violation["rule"] for violation in found}, {"memory.limit"})

    def test_threads_run_at_once_under_each_major_collector(self):
        for major in ("concurrent", "serial", "restless"):
            self.passes_with_threads(f"mono:major={major}", "collections-against-running-threads")

    def test_a_restless_collector_has_a_cycle_under_way_after_a_minor(self):
        for major, is_restless in (("concurrent", False), ("restless", True)):
            told = self.told_by_worker("mono", f"major={major}",
                                       {"MONO_LOG_LEVEL": "debug", "MONO_LOG_MASK": "gc"},
                                       "start-thread t1", "minor", "new r0 array 2", "major")
            self.assertEqual("GC_MAJOR_CONCURRENT_FINISH" in told, is_restless)

    def test_holds_in_the_static_field_need_not_nest_across_threads(self):
        self.replays_cleanly("mono", "new r0 array", "new r1 array", "hold r0 static-field",
                             "start-thread t1", "hold r1 static-field", "switch t0", "release r0",
                             "major", "switch t1", "release r1")


@unittest.skipUnless((WORKERS / "ruby").exists(), "needs the ruby worker")
class Ruby(RuntimeTest):
    def test_a_shared_array_does_not_keep_what_is_removed(self):
        filling = ["new r0 array", *["new r1 data", "append r0 r1 via rb_ary_push"] * 60, "drop r1",
                   "new r2 array", "replace r2 r0 via rb_ary_replace", "drop r0"]
        self.replays_cleanly("ruby", *filling, *["remove r2 0 via rb_ary_shift"] * 40, "settle")
        self.replays_cleanly("ruby", *filling, *[f"remove r2 {last} via rb_ary_pop"
                                                 for last in range(59, 19, -1)], "settle")

    def test_threads_keep_what_they_hold(self):
        self.passes_with_threads("ruby", "thread-waits-in-a-coroutine",
                                 "finalizer-runs-on-another-thread")

    def test_a_fiber_stays_on_the_thread_that_made_it(self):
        made = ["start-thread t1", "new r0 fiber"]
        self.replays_cleanly("ruby", *made, "switch t0", "switch t1", "resume r0", "yield")
        for leaving in (["switch t0"], ["end-thread", "start-thread t1"]):
            done = self.sweepcheck("replay", self.write_trace(*made, *leaving, "resume r0"),
                                   "-c", "ruby", expect=2)
            self.assertIn("only on the thread that allocated it", done.stderr)

    def test_more_fibers_than_linux_can_map_are_refused(self):
        trace = self.write_trace("garbage 40000 fiber")
        done = self.sweepcheck("replay", trace, "-c", "ruby", expect=2)
        self.assertIn("no more objects of that shape", done.stderr)

    def test_a_native_benchmark_counts_collections_without_slowing_allocation(self):
        results = self.results("bench", "gcbench:size=15", "-c", "ruby", "--runs", 1)
        sample, = results["benchmarks"][0]["samples"]
        self.assertGreater(sample["minors"], sample["majors"])
        self.assertEqual("pauses" in sample, results["collectors"][0]["version"] >= "3.3")


@unittest.skipUnless((WORKERS / "lua").exists(), "needs the lua worker")
class Lua(RuntimeTest):
    def test_a_long_string_gets_its_emergency_collection(self):
        self.replays_cleanly("lua", "new r0 userdata 0 3900000", "major", "drop r0",
                             "limit-heap 4000000", "automatic on", "new r1 string 0 200000")

    def test_an_earlier_programs_strings_do_not_count_against_the_limit(self):
        self.replays_cleanly("lua", "garbage 1000000 string", "reset", "limit-heap 1200000",
                             "automatic on", "new r0 table")

    def test_wide_slots_may_fill_a_limited_heap(self):
        self.replays_cleanly("lua", "new r0 hash", "new r1 table", "limit-heap 3500000",
                             "automatic on", *["append r0 r1 via op_settable.append"] * 65540)

    def test_a_holder_may_keep_the_room_that_it_once_had(self):
        self.replays_cleanly("lua", "new r0 stack 100000", "resize r0 0 via lua_settop",
                             "limit-heap 1400000", "automatic on", "new r1 table")

    def test_every_private_field_is_found(self):
        self.assertNotIn("not found", self.sweepcheck("list", "collectors", "-c", "lua").stdout)

    def test_each_kind_of_callback_is_a_point_of_collection(self):
        for operation in ("new r1 text-chunk", "new r1 binary-chunk", "new r1 lua-closure 3",
                          "store r0 0 r0 via op_setlist", "store r0 1 r0 via newindex",
                          "insert r0 0 r0 via table.insert.forwarded"):
            # A constructor's last point is its second, at most, unless it calls back.
            point = 3 if operation.startswith("new") else 1
            trace = self.write_trace("new r0 table 2", "new r2 table", "drop r2",
                                     f"collect-inside major {point}", operation, "audit")
            told = self.sweepcheck("replay", trace, "-c", "lua").stdout
            self.assertRegex(told, rf"{operation}\s.*reclaimed.*#2")

    def test_an_all_weak_table_loses_its_metatable(self):
        self.assertEqual(self.signatures("lua:mode=incremental", "5.4.4",
                                         "incremental/hidden-behind-the-marker"),
                         {("premature-sweep", "all-weak", "metatable")})

    def test_a_failed_allocation_loses_the_table_being_written(self):
        self.assertIn(("premature-sweep", "table", "allocation-failure"),
                      self.signatures("lua", "5.4.4", "reclaim/allocation-fails-in-a-store"))

    def test_the_pause_outlives_its_mode(self):
        self.assertEqual(self.signatures("lua:mode=incremental,pause=1000", "5.4.4",
                                         "reclaim/trigger-from-before-change-of-mode"),
                         {("memory-bound", None, None)})

    def test_after_lists_only_programs_that_used_the_path(self):
        case = "barrier/child-passes-through-a-holder"
        for path, status in ("lua_upvaluejoin", 0), ("table.insert", 1):
            (self.folder / "known").write_text(
                f"premature-sweep after={path} case={case} versions=5.4..5.5 -- for this test\n")
            found = self.shown("lua", "5.4.4", "run", case, "--known-failures", "known",
                               expect=status)
            self.assertEqual({violation["known"] for violation in found}, {status == 0})


@unittest.skipUnless((WORKERS / "mruby").exists(), "needs the mruby worker")
class Mruby(RuntimeTest):
    def test_hash_replace_has_no_barrier(self):
        self.assertEqual(self.signatures("mruby", "3.1.0", "barrier/contents-taken-over"),
                         {("premature-sweep", "hash", "element")})

    def test_a_crowd_whose_members_copy_each_other_stays_small(self):
        self.sweepcheck("fuzz", "-c", "mruby", "--seed", 1416320200, "--shard", "142/1000",
                        "--programs", 80000, "--memory-limit", "512M")
