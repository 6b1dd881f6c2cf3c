"""replay, shrinking and --bisect."""
import re
import shlex
import shutil
import subprocess

from support import SOURCE, SWEEPCHECK, violations
from toy import compile_command
from unruly import KEEPS_CHILD, PUT_INTO_OLD, WORKER, UnrulyTest, doing


class Replay(UnrulyTest):
    def test_a_saved_trace_is_told_on_the_collector_that_it_names(self):
        trace = self.folder / "out" / self.violation("drop-barrier")["trace"]
        told = self.sweepcheck("replay", trace, "--draw", "heap.dot", expect=1).stdout
        self.assertRegex(told, r"(?s)via put.*reclaimed #2.*premature-sweep")
        self.assertIn("digraph", (self.folder / "heap.dot").read_text())
        alone = shlex.split(re.search("gdb --args (.*)", told)[1])
        self.assertIn(b"premature-sweep", subprocess.run(alone, capture_output=True).stdout)
        self.sweepcheck("replay", trace, "-c", WORKER)

    def test_a_header_cannot_run_just_any_program(self):
        program = self.folder / "program"
        program.write_text("#!/bin/sh\ntouch ran\n")
        program.chmod(0o755)
        self.write_trace("collector ./program", "major")
        self.refused("replay", "written.trace", saying=["does not look like a worker"])
        self.assertFalse((self.folder / "ran").exists())

    def test_a_folder_is_a_regression_suite(self):
        (self.folder / "suite/deep").mkdir(parents=True)
        (self.folder / "suite/notes.txt").write_text("no trace")
        self.write_trace("major", name="suite/a.trace")
        self.write_trace(*PUT_INTO_OLD, name="suite/deep/b.trace")
        results = self.results("replay", "-c", doing("drop-barrier"), "suite", expect=1)
        self.assertEqual([(entry["case"], entry["outcome"]) for entry in results["cases"]],
                         [("suite/a.trace", "pass"), ("suite/deep/b.trace", "fail")])

    def test_a_bad_trace_gets_its_file_and_line(self):
        for line, words in [("majr", "'major'"), ("new r0 bax", "'box'"),
                            ("store r0 0 r1 via put", "r0")]:
            self.write_trace("major", line)
            self.refused("replay", "-q", "-c", WORKER, "written.trace",
                         saying=["sweepcheck: written.trace:3: ", words])
        self.refused("replay", "written.trace", saying=["names no collector"])
        (self.folder / "empty").mkdir()
        self.refused("replay", "empty", saying=["no *.trace"])

    def test_a_trace_becomes_a_case_that_compiles_and_runs(self):
        (self.folder / "mine").mkdir()
        command = ("replay", "-c", WORKER, "--as-case", "mine/lost child.c")
        self.sweepcheck(*command, self.write_trace("new r0 box 2", "major"))
        self.refused(*command, self.write_trace(*PUT_INTO_OLD), saying=["already there"])
        (self.folder / "mine/lost child.c").unlink()
        self.sweepcheck(*command, "written.trace")
        subprocess.run(compile_command("-D_GNU_SOURCE", f"-I{SOURCE}/harness", "mine/lost child.c",
                                       SOURCE / "harness/tests/mocks/unruly.c"),
                       cwd=self.folder, check=True)
        self.sweepcheck("run", "-c", "./worker", "mine/lost-child")
        self.sweepcheck("run", "-c", "./worker:does=drop-barrier", "mine/lost-child", expect=1)


class Shrinking(UnrulyTest):
    def test_no_single_operation_can_go(self):
        violation = self.violation("drop-barrier")
        operations = self.operations(violation)
        self.assertEqual((len(operations), violation["shrinking"]["minimal"]), (6, True))
        for index in range(len(operations)):
            trace = self.write_trace(*operations[:index], *operations[index + 1:])
            done = self.sweepcheck("replay", "-c", doing("drop-barrier"), trace, expect=None)
            self.assertNotEqual(done.returncode, 1, operations[index])

    def test_no_shrink_keeps_the_trace(self):
        self.assertIn("garbage 5 box 2", self.operations(self.violation("crash", "--no-shrink")))
        self.assertEqual(self.operations(self.violation("crash")), ["minor"])

    def test_a_hang_shrinks(self):
        self.assertEqual(self.operations(self.violation("block", "--timeout", 0.2)), ["minor"])

    def test_a_bug_that_needs_earlier_programs_keeps_what_they_did(self):
        operations = self.operations(self.violation("crash-late", name="many-variants"))
        self.assertEqual(operations, ["minor 7"])

    def test_a_find_that_will_not_repeat_is_reported_with_its_rate(self):
        shrinking = self.violation("crash-once")["shrinking"]
        self.assertEqual((shrinking["repeats"], shrinking["tries"]), (0, 10))

    def test_replay_shrinks_a_long_trace_on_request(self):
        noise = ["new r5 box 4", "store r5 1 r5 via set"] * 1000
        trace = self.write_trace(*noise, *PUT_INTO_OLD[:3], *noise, *PUT_INTO_OLD[3:])
        (violation,) = violations(self.results("replay", "-q", "--shrink", "-c",
                                               doing("drop-barrier"), trace, expect=1))
        self.assertEqual((violation["operations"], violation["path"]), (6, "put"))


class Bisect(UnrulyTest):
    def test_the_exit_statuses(self):
        for status, arguments in [(0, [WORKER]), (1, [doing("crash")]), (125, ["./missing"]),
                                  (125, [doing("crash-at-start")]), (125, [doing("only-majors")]),
                                  (128, [doing("typo")]), (128, [WORKER, "-j"]),
                                  (128, [WORKER, "no-such-case"]), (128, ["no-such-collector"])]:
            self.sweepcheck("run", "--bisect", KEEPS_CHILD, "-c", *arguments, expect=status)
        self.sweepcheck("run", "--bisect", "needs-steps", "-c", WORKER, expect=125)

    def git(self, *arguments):
        return subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@invalid",
                               *arguments], cwd=self.folder, check=True, text=True,
                              capture_output=True).stdout

    def test_git_finds_a_planted_regression_past_a_commit_that_does_not_build(self):
        shutil.copy(SOURCE / "harness/starter/adapter.c", self.folder)
        sound = (SOURCE / "harness/starter/toy_gc.h").read_text()
        broken = sound.replace("holder->is_marked && !holder->is_gray", "holder->is_gray && 0")
        self.assertNotEqual(sound, broken)
        self.git("init")
        history = [sound, sound, sound, sound + "#error\n", sound, broken, broken]
        for number, text in enumerate(history):
            (self.folder / "toy_gc.h").write_text(f"{text}/* {number} */\n")
            self.git("add", "toy_gc.h")
            self.git("commit", "-m", f"change {number}")
        offers = self.build_and_list_offers()
        shape, path = (re.search(f"- {kind}: ([^,\n]*)", offers)[1]
                       for kind in ("shapes", "paths"))
        self.write_trace(*(line.replace("box", shape).replace("put", path)
                           for line in PUT_INTO_OLD))
        script = (f"rm -f worker; {shlex.join(compile_command('adapter.c'))}; "
                  f"{shlex.quote(str(SWEEPCHECK))} replay --bisect -q -c ./worker written.trace")
        self.git("bisect", "start", "HEAD", "HEAD~6")
        self.git("bisect", "run", "sh", "-c", script)
        log = self.git("bisect", "log")
        self.assertRegex(log, r"# skip: \S+ change 3")
        self.assertRegex(log, r"# first bad commit: \S+ change 5")

    def build_and_list_offers(self):
        subprocess.run(compile_command("adapter.c"), cwd=self.folder, check=True)
        return self.sweepcheck("list", "offers", "-c", "./worker").stdout
