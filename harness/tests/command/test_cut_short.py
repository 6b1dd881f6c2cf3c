"""A supervisor that is interrupted or killed, or that cannot write."""
import os
import resource
import signal
import subprocess
from xml.etree import ElementTree

from support import violations
from unruly import KEEPS_CHILD, WORKER, UnrulyTest, doing, is_gone, wait_until

# One case passes, and the next is stuck.
STUCK_RUN = ("run", "-c", WORKER, "-c", doing("block-with-daemons"), KEEPS_CHILD, "-j1",
             "--timeout", 100)
LONG_FUZZ = ("fuzz", "-c", "refgc", "--time", 100, "-j1")
LONG_EXHAUST = ("exhaust", "-c", "refgc", "--depth", 10, "-j1")
LONG_BENCH = ("bench", "-c", "refgc", "--quick", "gcbench", "--runs", 1000)


class CutShort(UnrulyTest):
    def failed_run(self):
        return self.results("run", "-c", doing("drop-barrier"), KEEPS_CHILD, expect=1)

    def files(self):
        return {path: path.read_bytes() for path in (self.folder / "out").rglob("*.*")}

    def junit(self):
        self.sweepcheck("report", "out", "-f", "junit", "-o", "report")
        return ElementTree.parse(self.folder / "report/junit.xml").getroot()

    def test_a_signal_leaves_the_results_so_far_and_no_process(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with self.subTest(number), self.running(*STUCK_RUN, start_new_session=True) as run:
                wait_until(lambda: len(self.pids()) == 3)
                if number == signal.SIGKILL:
                    wait_until(lambda: self.saved()["cases"])
                os.killpg(run.pid, number)
                self.assertEqual(run.wait(60), -number)
                wait_until(lambda: all(map(is_gone, self.pids())))
                self.assertFalse(self.saved()["complete"])
                self.assertEqual([entry["outcome"] for entry in self.saved()["cases"]], ["pass"])

    def test_an_earlier_run_outlasts_any_that_are_killed_and_none_of_those_is_a_pass(self):
        earlier = self.failed_run()
        for command in (STUCK_RUN, LONG_FUZZ, LONG_EXHAUST, LONG_BENCH):
            with self.subTest(command[0]), self.running(*command) as run:
                wait_until(lambda: run.poll() or self.is_under_way(command[0]))
                run.kill()
                run.wait()
                self.assertEqual(self.saved("earlier-results.json"), earlier)
                self.assertTrue(self.operations(violations(earlier)[0]))
                self.assertEqual(self.junit().get("errors"), "1")
        self.case("nothing")
        self.assertFalse((self.folder / "out/earlier-results.json").exists())

    def is_under_way(self, command):
        try:
            return self.saved()["command"] == command and not self.saved()["complete"]
        except FileNotFoundError:
            return False

    def test_a_search_that_was_cut_short_has_not_passed(self):
        with self.running(*LONG_FUZZ) as run:
            wait_until(lambda: self.is_under_way("fuzz")
                       and any(each["operations"] for each in self.saved()["searches"]))
            run.send_signal(signal.SIGINT)
            run.wait(60)
        self.assertEqual([len(test) for test in self.junit().iter("testcase")], [1, 1])

    def test_a_trace_stays_until_the_saved_results_name_its_shrunk_one(self):
        wrapper = self.program(f"""#!/bin/sh
            while [ -d out/traces ] && [ ! -e go ]; do sleep 0.01; done
            exec '{WORKER}' "$@"
            """)
        with self.running("run", "-c", f"{wrapper}:does=drop-barrier", "-c", doing("block"),
                          KEEPS_CHILD, "-j1") as run:
            wait_until(lambda: self.is_under_way("run") and violations(self.saved()))
            (self.folder / "go").touch()
            wait_until(self.pids)
            run.kill()
        self.assertTrue(self.operations(violations(self.saved())[0]))

    def test_a_failed_write_leaves_the_earlier_results_whole(self):
        self.failed_run()
        earlier = self.files()
        with self.running(*STUCK_RUN) as run:
            wait_until(self.pids)
            # From here on a file can no more grow than on a full disk.
            resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (100, 100))
            self.assertIn("cannot write out/results.json", run.communicate(timeout=60)[1])
        self.assertEqual(run.returncode, 2)
        self.assertFalse(self.saved()["complete"])
        now = {path: text for path, text in self.files().items() if "failed-" not in path.name}
        now[self.folder / "out/results.json"] = now.pop(self.folder / "out/earlier-results.json")
        self.assertEqual(now, earlier)

    def test_results_are_saved_whatever_becomes_of_the_output(self):
        unread, broken_pipe = os.pipe()
        os.close(unread)
        self.addCleanup(os.close, broken_pipe)
        with open("/dev/full", "w") as full:
            for options, status, words in [
                    ({"stdout": broken_pipe}, -signal.SIGPIPE, ""),
                    ({"stdout": full}, 2, "No space left"),
                    ({"preexec_fn": lambda: os.closerange(0, 2)}, 2, "Bad file descriptor")]:
                with self.subTest(words), self.running("fuzz", "-c", WORKER, "--programs", 9,
                                                       **options) as run:
                    self.assertIn(words, run.communicate(timeout=60)[1])
                    self.assertEqual(run.returncode, status)
                    self.assertEqual(self.saved()["exit_status"], 0)

    def test_a_reader_that_has_stopped_reading_does_not_hold_up_an_interrupt(self):
        with self.running("replay", "-c", doing("flood"), self.write_trace("minor"),
                          "--timeout", 100, stdout=subprocess.PIPE) as run:
            run.stdout.read(10000)
            run.send_signal(signal.SIGINT)
            self.assertEqual(run.wait(30), -signal.SIGINT)
