"""Bugs that show only under a setting, or with a collection in the middle of a call."""
import subprocess

from support import violations
from toy import BARRIER, DECLARES, ToyTest

START = "    struct toy_heap heap = {"
SETTINGS = [("enum { TOY_SLOTS = 8 };", "enum { TOY_SLOTS = 8 };\nstatic unsigned setting;"),
            (START, 'setting = sc_setting((struct sc_setting[]){{"usual"}, {"roomy"}, {"tight"}, '
             '{0}});\n' + START)]
TIGHT_LOSES_THE_BARRIER = (BARRIER, BARRIER + " && setting != 2")

STORE = "    registers[store->holder]->slots[store->slot] = registers[store->value];\n"
AFTER = "    toy_write_barrier(heap, registers[store->holder]);\n"
INSIDE = (DECLARES, DECLARES + " | SC_COLLECTS_INSIDE")


class Settings(ToyTest):
    def trace_of(self, results):
        return self.folder / "out" / violations(results)[0]["trace"]

    def test_a_bug_under_one_setting_is_found_and_replays(self):
        worker = self.toy(*SETTINGS, TIGHT_LOSES_THE_BARRIER)
        for command in (["run", "barrier"], ["fuzz", "--seed=1", "--programs=6000"]):
            with self.subTest(command[0]):
                trace = self.trace_of(self.results(*command, "-c", worker, "--fail-fast", expect=1))
                lines = [line.split("#")[0].strip() for line in trace.read_text().splitlines()]
                self.assertEqual(lines[3], "setting tight")
                self.assertLess(len(lines), 12)
                self.sweepcheck("replay", trace, "--out", "again", expect=1)
                alone = subprocess.run([worker, "--replay", trace], cwd=self.folder, text=True,
                                       capture_output=True)
                self.assertIn("premature-sweep", alone.stdout)

    def test_a_setting_can_be_fixed(self):
        worker = self.toy(*SETTINGS, TIGHT_LOSES_THE_BARRIER)
        self.sweepcheck("run", "-c", worker + ":setting=roomy", "barrier")
        self.sweepcheck("run", "-c", worker + ":setting=tight", "old-holder-keeps*", expect=1)
        refused = self.sweepcheck("run", "-c", worker + ":setting=tihgt", expect=2)
        self.assertIn("tight", refused.stderr)

    def test_a_thorough_run_tries_every_setting(self):
        worker = self.toy(*SETTINGS)
        counts = [self.results("run", "--thorough", "-c", spec, "old-holder-keeps*")["cases"][0]
                  ["variants"] for spec in (worker, worker + ":setting=usual")]
        self.assertEqual(counts[0], 3 * counts[1])

    def test_a_setting_comes_first_in_a_trace(self):
        trace = self.write_trace("major", "setting tight")
        refused = self.sweepcheck("replay", "-c", self.toy(*SETTINGS), trace, expect=2)
        self.assertIn("first operation", refused.stderr)


class CollectionsInside(ToyTest):
    def test_an_element_that_is_unrooted_in_mid_call_is_caught(self):
        worker = self.toy(INSIDE, (STORE + AFTER, """
            struct toy_object *moved = registers[store->holder]->slots[2];
            registers[store->holder]->slots[2] = NULL;
            sc_may_collect();
            registers[store->holder]->slots[2] = moved;
            """ + STORE + AFTER))
        self.sweepcheck("run", "-c", worker, "every-slot-is-traced", "any-three-stores")
        found = violations(self.results("run", "-c", worker, "collection-inside*", expect=1))
        self.assertEqual(found[0]["kind"], "premature-sweep")
        self.assertIn("collect-inside", (self.folder / "out" / found[0]["trace"]).read_text())

    def test_a_sound_store_passes_and_a_call_without_points_is_skipped(self):
        worker = self.toy(INSIDE, (STORE, "sc_may_collect();\n" + STORE))
        cases = self.results("run", "-c", worker, "collection-inside-a-store",
                             "collection-inside-a-constructor")["cases"]
        self.assertEqual([case["outcome"] for case in cases], ["pass", "skip"])
        self.sweepcheck("fuzz", "-c", worker, "--seed=1", "--programs=300")
