"""`sweepcheck knockout`, on the starter's toy."""
import json
import shlex
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from support import SOURCE, SWEEPCHECK, CommandTest
from toy import NO_BARRIER, SKIPS_LAST_SLOT, ToyTest, compile_command

sys.path.insert(0, str(SOURCE / "scripts"))
from report.knockout import sites  # noqa: E402

CALL = "    toy_write_barrier(heap, registers[store->holder]);\n"
CASE = "barrier/old-holder-keeps-young-child"
COMPILE = shlex.join(compile_command("-g", "adapter.c", SOURCE / "cases/controls.c",
                                     SOURCE / "cases/barrier/old_holder_keeps_young_child.c"))


class Sites(unittest.TestCase):
    def found(self, source):
        return [(site.line, site.function, site.call, source[site.start:site.end])
                for site in sites.find(Path("f.c"), source, ["wb*"])]

    def test_only_calls_count(self):
        self.assertEqual(self.found("""
            void wb(int *holder); /* wb(a) */
            #define wb_if(x) \\
                ((x) ? wb(x) : 0)
            #define DEFINE(x) static void wb(int x) {}
            static struct s *wb_slow(int a) __attribute__((cold)) { return 0; } // wb(b)
            int (first) (void) {
                extern void wb(int *);
                puts("wb(c) \\" wb(d)"); if (c == '"') wb(e); else wb (f(1, ')'),
                    g);
                return not_wb(h), table.wb;
            }"""), [(4, "wb_if", "wb", "wb(x)"), (9, "first", "wb", "wb(e)"),
                    (9, "first", "wb#2", "wb (f(1, ')'),\n                    g)")])

    def test_each_branch_of_a_condition_may_open_a_brace(self):
        source = "void a() {\n#if X\nif (x) {\n#else\nif (y) {\n#endif\n}}\nvoid b() { wb(); }"
        self.assertEqual(self.found(source), [(8, "b", "wb", "wb()")])

    def test_members_and_templates(self):
        self.assertEqual(self.found("""namespace gc { class Heap { void wb(int);
            Heap(int a) : size(a) { if (a) heaps[0]->set().wb(a); } };
            void Heap::put(int a) const { if (a) ::Barrier<int>::wb<true>(a); } }"""),
                         [(2, "Heap", "wb", "heaps[0]->set().wb(a)"),
                          (3, "put", "wb", "::Barrier<int>::wb<true>(a)")])

    def test_arguments_keep_their_effects_and_lines_their_numbers(self):
        source = "void f() { wb(struct s, // why\n *p++ = v); }"
        site, = sites.find(Path("f.c"), source, ["wb"])
        self.assertEqual(sites.without(site, source, sites.replacements(site, None)[-1]),
                         "void f() { ((void)(*p++ = v))/* knocked out */\\\n; }")
        self.assertEqual(sites.replacements(site, "(void)($2)"), ["(void)(*p++ = v)"])


class Toy(ToyTest):
    def start(self, *edits):
        self.toy(*edits)
        self.source = self.folder / "adapter.c"
        self.original = self.source.read_bytes()

    def words(self, build):
        return ["knockout", "adapter.c", "--call", "toy_write_barrier", "-c", "./worker", "--build",
                build, "--cases", CASE, "--fuzz", "0", "--out", "out"]

    def knockout(self, *more, build=COMPILE, expect=0):
        done = self.sweepcheck(*self.words(build), *more, expect=expect)
        self.assert_restored()
        return done

    def assert_restored(self):
        self.assertEqual(self.source.read_bytes(), self.original)
        self.assertEqual([path.name for path in self.folder.glob("*knockout*")], [])

    def outcomes(self):
        saved = json.loads((self.folder / "out/knockouts.json").read_text())
        return [(site["call"], site["outcome"]) for site in saved["sites"]]

    def test_each_outcome_and_its_explanation(self):
        self.start((CALL, f"{CALL}#if 0\n{CALL}#endif\n    if (store->slot > 99)\n{CALL}"
                          "    (void)sizeof(toy_write_barrier(heap, 0), 0);\n"))
        build = f"! grep -q 'sizeof.*knocked out' adapter.c && {COMPILE}"
        self.assertIn(f"caught by {CASE}", self.knockout(build=build, expect=1).stdout)
        self.assertEqual([outcome for _, outcome in self.outcomes()],
                         ["caught", "same code", "survived", "did not build"])
        self.sweepcheck("run", "-c", "./worker", CASE)

        (self.folder / "why").write_text("".join(
            f"adapter.c store toy_write_barrier#{n} -- a <reason>\n" for n in (2, 3, 4)))
        self.knockout("--explained", "why", build=build)
        self.assertIn(r"survived (explained: a \<reason\>)",
                      (self.folder / "out/knockouts.md").read_text())

    def test_stale_explanations_fail(self):
        self.start()
        (self.folder / "why").write_text("adapter.c store toy_write_barrier -- no\n"
                                         "adapter.c gone toy_write_barrier -- no\n")
        told = self.knockout("--explained", "why", expect=1).stdout
        self.assertRegex(told, "why:1: .* stale: it was caught")
        self.assertRegex(told, "why:2: .* stale: there is no such call")

    def test_fuzz_gets_what_the_cases_miss(self):
        self.start()
        self.sweepcheck(*[word.replace(CASE, "deep-list") for word in self.words(
            f"{COMPILE} {shlex.quote(str(SOURCE / 'cases/reclaim/deep_list.c'))}")], "--fuzz", 0.3)
        self.assertEqual(self.outcomes(), [("toy_write_barrier", "caught by fuzz")])

    def test_a_bug_that_the_untouched_build_has_is_no_catch(self):
        self.start(NO_BARRIER)
        self.assertIn("untouched build does not pass", self.knockout(expect=2).stderr)

    def test_nor_is_one_that_only_the_later_search_met(self):
        self.start(SKIPS_LAST_SLOT, (CALL, f"{CALL}    if (store->slot > 99)\n{CALL}"))
        line = self.original.decode().split("\n").index("    if (store->slot > 99)") + 2
        subprocess.run(f"{COMPILE} && mv worker broken", shell=True, cwd=self.folder, check=True)
        self.start((CALL, f"{CALL}    if (store->slot > 99)\n{CALL}"))
        # The worker is sound until a call has been knocked out, and has the other bug from then on.
        (self.folder / "script").write_text(
            '#!/bin/sh\ntest -e changed && exec ./broken "$@"\nexec ./worker "$@"\n')
        (self.folder / "script").chmod(0o755)
        words = self.words(f"if grep -q 'knocked out' adapter.c; then touch changed; fi; {COMPILE}")
        self.sweepcheck(*[word.replace("./worker", "./script") for word in words], "--fuzz", 0.3,
                        "--library", "worker", "--only", f"adapter.c:{line}", expect=1)
        self.assertEqual(self.outcomes(), [("toy_write_barrier#2", "no verdict")])

    def test_a_build_that_builds_nothing_has_no_survivor(self):
        self.start()
        self.assertIn("no knock-out changed", self.knockout(build="true", expect=2).stderr)
        self.assertEqual(self.outcomes(), [("toy_write_barrier", "same code")])

    def test_a_build_that_keeps_a_knock_out_is_refused(self):
        self.start()
        build = f"if grep -q 'knocked out' adapter.c; then {COMPILE}; fi"
        self.assertIn("did not go back", self.knockout(build=build, expect=2).stderr)

    def signalled(self, number):
        build = f"if grep -q 'knocked out' adapter.c; then kill -{number} $PPID; fi"
        self.sweepcheck(*self.words(build), expect=-number)

    def test_the_source_outlasts_signals(self):
        self.start()
        for number in signal.SIGINT, signal.SIGTERM:
            self.signalled(number)
            self.assert_restored()
        self.signalled(signal.SIGKILL)
        self.assertIn(b"knocked out", self.source.read_bytes())
        self.assertIn("restored", self.knockout("--list").stderr)

    def test_an_edit_is_not_overwritten(self):
        self.start()
        self.signalled(signal.SIGKILL)
        self.source.write_text("edited")
        self.assertIn("merge the two", self.sweepcheck(*self.words("true"), expect=2).stderr)
        aside, = self.folder.glob("adapter.c.before-knockout-*")
        self.assertEqual((self.source.read_text(), aside.read_bytes()), ("edited", self.original))


class Mistakes(CommandTest):
    def test_each_is_named(self):
        (self.folder / "a.c").write_text("void f() { wb(1); }")
        (self.folder / "why").write_text("a.c f wb\n")
        inner = shlex.join([str(SWEEPCHECK), "knockout", "a.c", "--call", "wb", "--list"])
        for words, message in (
                (["b.c"], "b.c: No such file"), (["--call", "wv"], "no call of wv"),
                (["--call", "wb=$2"], "no argument $2"), (["--only", "g"], "--only g"),
                (["--explained", "why"], "why:1: expected"), ([], "needs a collector"),
                (["-c", "./w", "--build", "echo oh; false"], "build.log): oh"),
                (["-c", "./w", "--build", "true"], "there is no w after"),
                (["-c", "./w", "--build", inner], "another knockout")):
            done = self.sweepcheck("knockout", "a.c", "--call", "wb", *words, expect=2)
            self.assertIn(message, done.stderr)
