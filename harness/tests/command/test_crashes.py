"""Crashes are told by their stacks, and a sanitized worker is one option away."""
import re
import unittest

from support import IS_SANITIZED, InstalledTest, violations
from toy import USES_AFTER_FREE, ToyTest

MAIN = "/* The harness holds objects only through these"
STORE = "    toy_write_barrier(heap, registers[store->holder]);\n"
ALLOCATED = "    object->tag = allocation->id;\n"
FAULTS = (MAIN, """
__attribute__((noinline)) static void poke(void) { *(volatile int *)8 = 1; }
static void one(void) { poke(); }
static void other(void) { poke(); }
static int recurse(volatile int depth) { return depth < 0 ? 0 : 1 + recurse(depth + 1); }
""" + MAIN)
NEW, STORES = ("new r0 object 7",), ("new r0 object 6", "store r0 5 r0 via store")


def story(violation):
    return "\n".join(line["text"] for line in violation["story"])


class Stacks(ToyTest):
    def crashing(self, in_allocate, in_store):
        self.toy(FAULTS, (ALLOCATED, f"if (allocation->elements == 7) {in_allocate};{ALLOCATED}"),
                 (STORE, f"if (store->slot == 5) {in_store};{STORE}"))
        return self.write_trace(*NEW, name="a.trace"), self.write_trace(*STORES, name="b.trace")

    def replay(self, traces, *arguments):
        return violations(self.results("replay", "-c", "./worker", *traces, *arguments, expect=1))

    def test_one_stack_under_two_signatures_is_one_crash(self):
        found = self.replay(self.crashing("one()", "one()"))
        self.assertEqual(len({each["signature"] for each in found}), 2)
        self.assertEqual(len({each["stack"] for each in found}), 1)
        self.assertIn("poke", story(found[0]))
        told = self.sweepcheck("replay", "-c", "./worker", "a.trace", "b.trace", expect=1).stdout
        self.assertEqual(told.count("repeat with"), 1)
        self.assertRegex(told, "same stack +in 2 traces")

    def test_two_callers_are_two_crashes(self):
        found = self.replay(self.crashing("one()", "other()"))
        self.assertEqual(len({each["stack"] for each in found}), 2)

    def test_an_entry_for_one_crash_excuses_no_other_with_its_stack(self):
        traces = self.crashing("one()", "one()")
        (self.folder / "known").write_text(f'crash witness="{NEW[0]}" -- a reason\n')
        found = self.replay(traces, "--known-failures", "known")
        self.assertEqual([each["known"] for each in found], [True, False])

    def test_an_abort_and_an_overflow_have_stacks_and_keep_their_signals(self):
        aborted, overflowed = self.replay(self.crashing("abort()", "recurse(0)"))
        self.assertIn("SIGABRT", aborted["message"])
        self.assertIn("allocate", story(aborted))
        self.assertIn("recurse", story(overflowed))
        self.assertRegex(overflowed["message"], "SIGSEGV|sanitizer")

    @unittest.skipIf(IS_SANITIZED, "is about a worker without them")
    def test_a_use_after_free_is_told_once(self):
        self.toy(*USES_AFTER_FREE)
        told = self.sweepcheck("run", "-c", "./worker", "barrier", "--variants", 4, expect=1).stdout
        self.assertEqual(len(re.findall("^crash", told, re.M)), 1, told)
        self.assertRegex(told, r"same stack +in \d+ cases")
        self.assertIn("-DSWEEPCHECK_SANITIZE_WORKERS=ON", told)


class Sanitized(InstalledTest):
    def test_the_option_reaches_the_collectors_own_library(self):
        self.shell("sweepcheck init .")
        (self.folder / "gc.c").write_text("int gc_read(int *word) { return *word; }\n")
        adapter, lists = self.folder / "adapter.c", self.folder / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace(
            "LIBRARIES)", "LIBRARIES gc)\nadd_library(gc gc.c)"))
        adapter.write_text(adapter.read_text().replace(
            MAIN, f"int gc_read(void *), *last;\n{MAIN}").replace(
            STORE, f"if (last) gc_read(last);\nlast = (int *)registers[store->holder];\n{STORE}"))
        told = self.shell("""
            cmake -B build -DSWEEPCHECK_SANITIZE_WORKERS=ON > log && cmake --build build > log
            sweepcheck run -c build/worker old-holder-keeps-young-child --no-shrink --fail-fast
            """, expect=1)
        self.assertRegex(told, r"(?s)heap-use-after-free.*#0 \w+ in gc_read.*in toy_sweep")
        self.assertRegex(told, "ASan +is in this worker")
