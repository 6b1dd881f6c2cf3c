"""Turns, preemption and free running, on a toy with locks that can be taken away."""
import platform
import subprocess
import unittest

from support import IS_SANITIZED, MOCKS, CommandTest, violations

TOY = str(MOCKS / "threaded")
CAN_STEP = platform.machine() == "x86_64"
TWO_OLD_HOLDERS = ["new r0 object 2", "new r1 object 2", "major", "start-thread t1"]


class Turns(CommandTest):
    def replay(self, *operations, expect=0):
        return self.sweepcheck("replay", "-c", TOY, self.write_trace(*operations), expect=expect)

    def test_a_record_that_is_lost_at_exit_shrinks_to_its_story(self):
        results = self.results("fuzz", "-c", TOY + ":flaw=forgets-at-exit", "--threads=turns",
                               "--seed=1", "--fail-fast", expect=1)
        trace = (self.folder / "out" / violations(results)[0]["trace"]).read_text()
        self.assertIn("end-thread", trace)
        self.assertLess(len(trace.splitlines()), 15)

    def test_a_sound_collector_passes_at_each_level(self):
        for level in ["turns", "free"] + ["preemption"] * CAN_STEP:
            search = self.results("fuzz", "-c", TOY, "--threads", level, "--seed=1",
                                  "--programs=20")["searches"][0]
            self.assertEqual(search["conclusive"], 20, level)

    def test_mistakes_in_a_trace_are_named(self):
        for operations, words in ((["switch t2"], "has not been started"),
                                  (["start-thread t1", "start-thread t1"], "started already"),
                                  (["end-thread"], "first thread cannot end"),
                                  (["start-thread t8"], "a thread (t0 to t7)"),
                                  (["start-thread t1 asleep"], "blocked or polling"),
                                  (["start-thread t1", "preempt 5 t1"], "another thread")):
            self.assertIn(words, self.replay(*operations, expect=2).stderr)

    def test_a_level_that_the_adapter_lacks_is_refused(self):
        refused = self.sweepcheck("fuzz", "-c", MOCKS / "five_calls", "--threads=turns", expect=2)
        self.assertIn("needs threads", refused.stderr)

    def test_calls_that_share_a_slot_do_not_overlap(self):
        told = self.replay(*TWO_OLD_HOLDERS, "together", "store r0 0 r1 via store", "switch t0",
                           "store r0 1 r1 via store", "load r2 r0 0", "drop r2").stdout
        self.assertRegex(told, r"store r0 1 r1 via store\n +the threads make those calls at once\n"
                               r" +\d+ +load r2 r0 0\n +r2 = #2")

    def test_what_a_weak_slot_gave_is_awaited(self):
        trace = self.write_trace("new r0 weak 1", "new r1 plain 1", "store r0 0 r1 via weak-set",
                                 "together", "load r2 r0 0", "alias r3 r2")
        self.assertIn("r3 = #2", self.sweepcheck("replay", "-c", "refgc", trace).stdout)

    def test_a_deadlock_shows_every_thread_and_leaves_no_process(self):
        collector = TOY + ":flaw=deadlocks"
        trace = self.write_trace("start-thread t1", "start-thread t2", "major")
        told = self.sweepcheck("replay", "-c", collector, "--timeout=0.3", trace, expect=1).stdout
        self.assertRegex(told, r"(?s)hang on.*backtrace.*collect_alone.*thread t0.*block at"
                               r".*thread t1.*block at")
        self.assertEqual(subprocess.run(["pgrep", "-f", f"^{TOY} "]).returncode, 1)


@unittest.skipUnless(CAN_STEP and not IS_SANITIZED, "it needs the trap flag, and a short call")
class Preemption(CommandTest):
    def test_a_racy_barrier_is_placed_shrunk_and_replayed_exactly(self):
        results = self.results("run", "-c", TOY + ":flaw=racy-barrier", "--fail-fast",
                               "two-stores-into-neighbours", expect=1)
        trace = self.folder / "out" / violations(results)[0]["trace"]
        self.assertLessEqual(len(trace.read_text().splitlines()), 3 + 15)
        for _ in range(5):
            told = self.sweepcheck("replay", "-q", trace, "--out", "again", expect=1).stdout
            self.assertRegex(told, r"preempted in +toy_\w+ at toy_gc.h:\d+")

    def test_every_instruction_is_tried_and_a_held_lock_is_passed_over(self):
        case, = self.results("run", "-c", TOY, "--thorough", "two-stores-into-neighbours")["cases"]
        self.assertEqual((case["outcome"], case["sampled"]), ("pass", False))
        self.assertGreater(case["variants"], 50)
