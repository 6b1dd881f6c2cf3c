"""The audit command, with a mock in place of a runtime's library."""
import csv
import json
import os
import pty
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import BUILD, SOURCE, SWEEPCHECK, CommandTest

USED = "load open write"
ODD = '<img src=x onerror="go()"> `a` #b\t100%\x1b[2J\n=1+1'
HAS_LIBDW = "LIBDW_FOUND:INTERNAL=1" in (BUILD / "CMakeCache.txt").read_text()


def mock(words):
    return ["env", f"MOCK={words}", "true"]


def compile_mock(library, *flags, compiler="cc"):
    subprocess.run([compiler, "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{SOURCE}/harness", *flags,
                    SOURCE / "harness/tests/audit/mock.c", "-o", library,
                    BUILD / "harness/audit/libsweepcheck-audit-records.a"], check=True)


class AuditTest(CommandTest):
    """Its command is a copy, in a prefix where the mock is the only library."""
    PREFIX = "prefix"

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        prefix = Path(folder.name, cls.PREFIX)
        cls.command = prefix / "bin/sweepcheck"
        cls.library = prefix / "lib/sweepcheck/audit/mock.so"
        cls.command.parent.mkdir(parents=True)
        cls.library.parent.mkdir(parents=True)
        shutil.copy(SWEEPCHECK, cls.command)
        compile_mock(cls.library, "-O2", "-g")

    def start(self, *command, options=(), out="out", **settings):
        return subprocess.Popen([self.command, "audit", "--out", out, *options, "--", *command],
                                **{"cwd": self.folder, "text": True, "stdout": subprocess.PIPE,
                                   "stderr": subprocess.PIPE, **settings})

    def finish(self, process, expect, out="out", input=None):
        """Returns the audit's entry, and keeps the rest as attributes."""
        self.stdout, self.stderr = process.communicate(input, timeout=100)
        self.assertEqual(process.returncode, expect, self.stderr)
        self.document = json.loads((self.folder / out / "results.json").read_text())
        audit, = self.document["audits"]
        return audit

    def audit(self, *command, expect=0, out="out", **settings):
        return self.finish(self.start(*command, out=out, **settings), expect, out)

    def refusal(self, *words):
        done = subprocess.run([self.command, "audit", *words], cwd=self.folder, text=True,
                              capture_output=True)
        self.assertEqual(done.returncode, 2, done.stderr)
        return done.stderr

    def listing(self, *lines):
        (self.folder / "known").write_text("".join(f"{line}\n" for line in lines))
        return ["--known-failures", "known"]


class Verdicts(AuditTest):
    def test_a_clean_audit_says_what_it_covered(self):
        audit = self.audit(*mock(USED + " threads"))
        self.assertEqual(audit["findings"], [])
        self.assertEqual(audit["runtimes"], [{"name": "mock", "version": "1.2", "processes": 1}])
        self.assertEqual(audit["extensions"], [{
            "name": "toy/ext", "path": "/somewhere/ext.so", "methods_defined": 3,
            "methods_called": 2, "uncalled": ["Writer#close"]}])
        self.assertEqual([(each["type"], each["protected"], each["objects"])
                          for each in audit["types"]], [("node", False, 800), ("writer", True, 2)])
        self.assertRegex(self.stderr, r"(?s)toy/ext +2 of 3 +2\n.*Advice.*\nnode +toy/ext +800\n\n")
        self.assertTrue(self.document["complete"])

    def test_a_finding_is_told_once_and_replaces_its_suspicion(self):
        script = f"for each in suspect stream stream suspect; do env MOCK='{USED} '$each true; done"
        audit = self.audit("sh", "-c", script, expect=1)
        finding, = audit["findings"]
        self.assertEqual((finding["kind"], audit["suspicions"]), ("missing-mark", []))
        self.assertEqual(audit["runtimes"][0]["processes"], 4)
        self.assertRegex(finding["message"], "toy/ext, Writer: .*Writer#open.*Writer#write")
        self.assertEqual(self.stderr.count("Mark it."), 1)
        self.assertEqual(self.stdout, "")

    def test_words_of_a_library_are_told_apart_by_the_method(self):
        audit = self.audit(*mock(USED + " library-open library-write library-open"), expect=1)
        self.assertEqual([each["signature"].split()[-1] for each in audit["findings"]],
                         ["stored_by=open", "stored_by=write"])

    def test_a_suspicion_fails_nothing(self):
        audit = self.audit(*mock(USED + " suspect"))
        self.assertEqual((len(audit["findings"]), len(audit["suspicions"])), (0, 1))
        self.assertIn("not proven, and fail nothing", self.stderr)

    def test_thorough_reaches_the_library_only_by_its_option(self):
        self.audit(*mock(USED + " slow"), env={**os.environ, "SWEEPCHECK_AUDIT_THOROUGH": "1"})
        self.audit(*mock(USED + " slow"), options=["--thorough"], expect=1)

    def test_each_way_of_auditing_nothing_says_why(self):
        for command, why in (
                (["true"], "no process of the command was seen to run mock"),
                (["env", "-i", "MOCK=open", "/bin/true"], "drops LD_PRELOAD"),
                (mock(""), "loaded no C extension"),
                (mock("other incidental"), "loaded no C extension of its own"),
                (mock("load"), "called no method"),
                (mock(USED + " refuse"), "mock 0.1 cannot be audited: it is too old"),
                (mock(USED + " starve stream"), "could not write a record"),
                (["sh", "-c", 'rm -r "$SWEEPCHECK_AUDIT_FOLDER"'], "must leave that folder alone"),
                (["sh", "-c", 'echo finding >"$SWEEPCHECK_AUDIT_FOLDER/1"'], "a damaged record"),
                (["no-such-command"], "cannot run no-such-command: No such file")):
            with self.subTest(why):
                self.audit(*command, expect=2)
                self.assertIn(why, self.stderr)
                self.assertIn(why, self.document["error"])

    def test_findings_are_kept_when_the_command_fails(self):
        audit = self.audit("sh", "-c", f"env MOCK='{USED} wander stream' true; rm -r out; exit 7",
                           expect=2)
        self.assertEqual(len(audit["findings"]), 1)
        self.assertEqual(self.document["error"], "the command failed with status 7")

    def test_a_crash_is_the_commands_own_unless_there_is_a_finding(self):
        self.audit(*mock(USED + " crash"), expect=2)
        self.audit(*mock(USED + " stream crash"), expect=1)
        self.assertIn("signal 6", self.document["error"])

    def test_only_chooses_extensions_and_insists_on_them(self):
        command = mock(USED + " other incidental stream")
        audit = self.audit(*command, options=["--only", "other"])
        self.assertEqual([each["name"] for each in audit["extensions"]], ["other"])
        for pattern in ("toy", "ext", "toy/ext", "t*"):
            self.audit(*command, options=["--only", pattern], expect=1)
        self.audit(*command, options=["--only", "other", "--only", "tyo"], expect=2)
        self.assertIn("--only tyo names no extension that the command loaded; it loaded toy/ext",
                      self.stderr)
        self.audit(*mock("load other"), options=["--only", "toy"], expect=2)

    def test_the_command_comes_after_two_dashes(self):
        for words in ([], ["--"], ["true"], ["sh", "-c", "true"], ["true", "--", "true"]):
            self.assertIn("give the command after '--'", self.refusal(*words))
        audit = self.audit(*mock(USED), "--bisect", "--out", "elsewhere", "--help", "a b")
        self.assertTrue(audit["command"].endswith("true --bisect --out elsewhere --help 'a b'"))
        self.audit("false", "--bisect", expect=2)


class Passage(AuditTest):
    PREFIX = "a b:$LIB"

    def test_an_awkward_prefix_works_and_leaves_nothing_behind(self):
        self.audit("env", f"MOCK={USED}", "sh", "-c", "echo $SWEEPCHECK_AUDIT_FOLDER",
                   env={**os.environ, "TMPDIR": str(self.folder)})
        self.assertNotIn("cannot be preloaded", self.stderr)
        self.assertFalse(Path(self.stdout.strip()).exists())

    def test_without_a_library_it_says_so(self):
        self.library.rename(self.library.with_suffix(".away"))
        self.addCleanup(self.library.with_suffix(".away").rename, self.library)
        self.assertIn("there is no library to preload in", self.refusal("--", "true"))

    def test_input_and_output_pass_through(self):
        process = self.start("env", f"MOCK={USED}", "sh", "-c", "cat; echo aside >&2",
                             stdin=subprocess.PIPE)
        self.finish(process, 0, input="one\ntwo")
        self.assertEqual(self.stdout, "one\ntwo")
        self.assertTrue(self.stderr.startswith("aside\n"))

    def test_the_users_preload_is_kept(self):
        self.audit("env", f"MOCK={USED}", "printenv", "LD_PRELOAD",
                   env={**os.environ, "LD_PRELOAD": "libm.so.6",
                        "ASAN_OPTIONS": "verify_asan_link_order=0"})
        self.assertRegex(self.stdout, r"^/.*/mock.so:libm.so.6\n")

    def test_the_command_inherits_what_it_would_have(self):
        def prepare():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.signal(signal.SIGQUIT, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
            os.close(0)

        for probe in (["grep", "-hE", "^Sig(Blk|Ign)|core file", "/proc/self/status",
                       "/proc/self/limits"], ["ls", "/proc/self/fd"]):
            self.audit("env", f"MOCK={USED}", *probe, preexec_fn=prepare)
            self.assertEqual(self.stdout,
                             subprocess.check_output(probe, text=True, preexec_fn=prepare))

    def waiting(self, script, **settings):
        process = self.start("sh", "-c", f"env MOCK='{USED} stream' true; {script}", **settings)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def test_an_interrupt_reaches_the_command_and_keeps_the_findings(self):
        process = self.waiting("echo ready; exec sleep 60")
        process.terminate()
        audit = self.finish(process, -signal.SIGTERM)
        self.assertEqual((len(audit["findings"]), self.document["error"]), (1, "interrupted"))
        self.assertIn("Mark it.", self.stderr)

    def test_the_command_may_handle_a_signal(self):
        for number in (signal.SIGTERM, signal.SIGUSR1):
            process = self.waiting("trap 'kill $!; exit 0' TERM USR1; sleep 60 & echo ready; wait")
            process.send_signal(number)
            self.finish(process, 1)
            self.assertTrue(self.document["complete"])

    def test_the_command_has_the_terminal_and_hears_it_once(self):
        program = ("import os, signal; signal.pthread_sigmask(signal.SIG_BLOCK, [2]);"
                   "print(os.tcgetpgrp(0) == os.getpgrp(), flush=True); signal.sigwait([2]);"
                   "print(signal.sigtimedwait([2], 0.3))")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)

        def take_terminal():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.close(os.open(os.ttyname(0), os.O_RDWR))

        process = self.start("env", f"MOCK={USED}", "/usr/bin/python3", "-c", program, stdin=theirs,
                             start_new_session=True, preexec_fn=take_terminal)
        self.assertEqual(process.stdout.readline(), "True\n")
        os.write(ours, b"\x03")
        self.finish(process, 0)
        self.assertEqual(self.stdout, "None\n")


@unittest.skipUnless(HAS_LIBDW, "built without libdw")
class Fields(AuditTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(self.library.write_bytes, self.library.read_bytes())

    def finding(self, word):
        finding, = self.audit(*mock(f"{USED} {word}"), expect=1)["findings"]
        return finding

    def check_names(self):
        for word, field in (("stream", "writer.output.stream"), ("slots", "writer.slots[]"),
                            ("union", "writer.either"), ("pairs", "writer.pairs[].item"),
                            ("static", "cache.item"), ("opaque-used", "node.data")):
            with self.subTest(word):
                finding = self.finding(word)
                self.assertEqual(finding.get("field"), field)
                self.assertRegex(finding["declared_at"], r"^mock.c:\d+$")
        self.assertRegex(finding["used_at"], r"^mock.c:\d+$")

    def test_fields_are_named(self):
        self.check_names()

    @unittest.skipUnless(shutil.which("clang"), "needs clang")
    def test_fields_are_named_after_clang(self):
        compile_mock(self.library, "-O2", "-g", compiler="clang")
        self.check_names()

    def test_methods_name_the_struct_of_a_type_with_no_functions(self):
        finding = self.finding("methods")
        self.assertEqual((finding["field"], finding["place"]),
                         ("node.data", "offset 16 in its struct of 24 bytes"))

    def test_a_guess_is_not_told_as_a_fact(self):
        for word, guess in (("opaque", "node.data"), ("decoy", "decoy.words[]")):
            finding = self.finding(word)
            self.assertEqual((finding.get("field"), finding["field_guess"]), (None, guess))
            self.assertIn(f"(perhaps {guess})", finding["message"])
            self.assertNotIn(guess, finding["entry"])

    def test_statics_with_no_names_and_the_same_methods_are_told_once(self):
        named = self.audit(*mock(USED + " static static-beside"), expect=1)["findings"]
        self.assertEqual([each["field"] for each in named], ["cache.key", "cache.item"])
        subprocess.run(["objcopy", "--strip-all", self.library], check=True)
        self.assertNotIn("field", self.finding("static static-beside"))

    def test_a_separate_debug_file_is_used_and_its_absence_is_told(self):
        self.audit(*mock(USED + " stream"), out="named", expect=1)
        debug = self.library.with_name("mock.debug")
        subprocess.run(["objcopy", "--only-keep-debug", "--compress-debug-sections", self.library,
                        debug], check=True)
        subprocess.run(["objcopy", "--strip-debug", f"--add-gnu-debuglink={debug}", self.library],
                       check=True)
        self.assertEqual(self.finding("stream")["field"], "writer.output.stream")
        debug.unlink()
        self.assertEqual(self.finding("static")["field"], "cache+8")
        self.assertEqual(self.finding("stream")["place"], "offset 16 in its struct of 80 bytes")
        self.assertIn("mock.so has no debug information", self.stderr)
        self.assertIn("1 still failing", self.sweepcheck("compare", "named", "out").stdout)


class KnownFailures(AuditTest):
    def entry(self, words, **settings):
        finding, = self.audit(*mock(f"{USED} {words}"), expect=1, **settings)["findings"]
        self.assertIn(finding["entry"], self.stderr)
        return finding["entry"]

    def test_the_suggested_entry_excuses_its_finding_and_no_other(self):
        words = ("stream", "pairs", "static", "memory")
        for word in words:
            options = self.listing(self.entry(word))
            audit = self.audit(*mock(" ".join((USED, *words))), options=options, expect=1)
            self.assertEqual(sorted(each["known"] for each in audit["findings"]), [0, 0, 0, 1])

    def test_unreported_memory_is_excused_whichever_method_shows_it(self):
        entry = self.entry("memory").replace("stored_by=", "stored_by=Another")
        finding, = self.audit(*mock(USED + " memory"), options=self.listing(entry))["findings"]
        self.assertIn("stored_by=Another", entry)
        self.assertNotIn("stored_by", finding["signature"])

    def test_listing_a_finding_clears_the_folders_earlier_failure(self):
        odd = {**os.environ, "MOCK_CLASS": ODD}
        options = self.listing(self.entry("stream", env=odd))
        finding, = self.audit(*mock(USED + " stream"), options=options, env=odd)["findings"]
        self.assertEqual(finding["known_reason"], "REASON")
        self.sweepcheck("report", "out", "--check", "--format", "junit")

    def test_an_entry_without_its_field_excuses_nothing(self):
        for line in ("extension=toy/ext", "extension=toy/ext type=writer",
                     "extension=toy/ext offset=16", "extension=toy/ext type=writer offset=16 "
                     "versions=2.."):
            finding, = self.audit(*mock(USED + " stream"), expect=1,
                                  options=self.listing(f"missing-mark {line} -- wide"))["findings"]
            self.assertFalse(finding["known"], line)

    def test_an_entry_is_stale_once_its_methods_run_clean(self):
        options = self.listing("# a comment", self.entry("stream"))
        for words, status in (("load open", 0), ("other", 0), (USED + " suspect", 0),
                              (USED + " crash", 2)):
            self.audit(*mock(words), options=options, expect=status)
            self.assertEqual(self.document["stale"], [])
        self.audit(*mock(USED), options=options, expect=1)
        self.assertEqual([each["line"] for each in self.document["stale"]], [2])
        self.assertIn("stale entry: known:2: ", self.stderr)

    def test_an_entry_from_a_thorough_audit_is_not_stale_in_a_quick_one(self):
        options = self.listing(self.entry("slow", options=["--thorough"]))
        self.audit(*mock(USED + " slow"), options=options)
        self.audit(*mock(USED), options=[*options, "--thorough"], expect=1)

    def test_a_wrong_list_is_refused_before_the_command_runs(self):
        for line, why in (("missing-marks extension=a -- r", "the nearest is 'missing-mark'"),
                          ("missing-mark extension=a", "lacks ' -- ' and a reason"),
                          ("missing-mark type=a -- r", "lacks extension="),
                          ("missing-mark extension=a feld=b -- r", "the nearest is 'field'"),
                          ('missing-mark extension="a -- r', "closing quote")):
            self.assertRegex(self.refusal(*self.listing(line), "--", "touch", "ran"),
                             f"known:1: .*{why}")
        self.assertFalse((self.folder / "ran").exists())


class Reports(AuditTest):
    def test_every_format_has_each_finding_once_and_as_text(self):
        odd = {**os.environ, "MOCK_CLASS": ODD}
        self.audit(*mock("load open stream threads"), out="one", env=odd, expect=1)
        self.assertNotIn("\x1b", self.stderr)
        self.audit(*mock("load write stream static other"), out="two", env=odd, expect=1)
        self.audit(*mock("load open suspect"), out="three")
        self.sweepcheck("report", "one", "two", "three", "--format", "json", "--out", "merged")
        done = self.sweepcheck("report", "merged", "--format", "all", "--check", expect=1)
        self.assertEqual(done.stdout.count("FAILED"), 2)

        merged = self.folder / "merged"
        totals = ElementTree.parse(merged / "junit.xml").getroot().attrib
        self.assertEqual([totals[key] for key in ("tests", "failures", "skipped", "errors")],
                         ["4", "2", "1", "0"])
        page = (merged / "report.html").read_text()
        self.assertIn("&lt;img src=x", page)
        self.assertNotIn("<img src=x", page)
        self.assertIn("| toy/ext | 2 | 3 | 2 |", (merged / "report.md").read_text())
        self.assertIn("| node | toy/ext | 800 |", (merged / "report.md").read_text())
        for name, rows in (("findings", 2), ("suspicions", 1), ("extensions", 2), ("types", 2)):
            with open(merged / f"{name}.csv") as file:
                self.assertEqual(len(list(csv.DictReader(file))), rows, name)

    def test_the_check_follows_the_audit(self):
        for words, status in ((USED + " suspect", 0), ("load", 2), (USED + " crash", 2)):
            self.audit(*mock(words), out=words, expect=status)
            self.sweepcheck("report", words, "--check", "--format", "junit", expect=min(status, 1))

    def test_compare_tells_new_and_cured_findings_and_lost_coverage(self):
        self.audit(*mock(USED), out="clean")
        self.audit(*mock("load open suspect"), out="less")
        self.audit(*mock(USED + " stream"), out="found", expect=1)
        self.assertIn("pass -> fail", self.sweepcheck("compare", "clean", "found", expect=1).stdout)
        self.assertIn("no longer found", self.sweepcheck("compare", "found", "clean").stdout)
        self.assertNotIn("no longer found", self.sweepcheck("compare", "found", "less").stdout)
        self.assertIn("methods audited 2 -> 1",
                      self.sweepcheck("compare", "clean", "less", "--strict", expect=1).stdout)


@unittest.skipUnless(shutil.which("ruby") and (BUILD / "lib/sweepcheck/audit/ruby.so").exists()
                     and os.uname().machine == "x86_64", "needs Ruby and its library")
class Bundled(CommandTest):
    def test_what_the_runtime_itself_loads_is_no_audit(self):
        self.assertIn("loaded no C extension of its own",
                      self.sweepcheck("audit", "--", "ruby", "-e", "1", expect=2).stderr)
