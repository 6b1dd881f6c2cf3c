"""An entry with a witness excuses one defect wherever it shows, and nothing else."""
import unittest

from support import MOCKS, WORKERS, violations
from toy import (FOLLOWS_NO_POINTERS, FORGETS_THE_LONG_LIVED, NO_BARRIER, REMEMBERS_ONCE,
                 REMEMBERS_ONE_HOLDER, SKIPS_LAST_SLOT, ToyTest)
from unruly import PUT_INTO_OLD, doing

LISTED = ("--known-failures", "known")
RARE_BUGS = {"last slot": [SKIPS_LAST_SLOT], "one holder": [REMEMBERS_ONE_HOLDER],
             "once": [REMEMBERS_ONCE], "long-lived": FORGETS_THE_LONG_LIVED}


def fuzz(seed, programs=200):
    return "fuzz", "-c", "./worker", "--seed", seed, "--programs", programs


class Toy(ToyTest):
    def test_the_suggested_entry_excuses_its_bug_elsewhere_and_no_worse_one(self):
        for name, bug in RARE_BUGS.items():
            with self.subTest(name):
                self.toy(*bug)
                self.assertIn("witness=", self.list_first_find(*fuzz(1), "--fail-fast"))
                found = violations(self.results(*fuzz(2, 60), *LISTED))
                self.assertTrue(found and all(each["known"] for each in found))
                for worse in FOLLOWS_NO_POINTERS, NO_BARRIER:
                    self.toy(worse)
                    for command in fuzz(2), ("run", "-c", "./worker", "barrier"):
                        found = violations(self.results(*command, *LISTED, "--fail-fast", expect=1))
                        self.assertIn(False, [each["known"] for each in found])

    def test_a_second_rare_bug_is_new_beside_a_listed_one(self):
        self.toy(REMEMBERS_ONE_HOLDER)
        self.list_first_find(*fuzz(1), "--fail-fast")
        self.toy(REMEMBERS_ONE_HOLDER, SKIPS_LAST_SLOT)
        results = self.results(*fuzz(3), *LISTED, "--fail-fast", expect=1)
        self.assertIn(False, [each["known"] for each in violations(results)])
        self.assertEqual(results["stale"], [])

    def test_a_bug_with_the_same_signature_is_not_taken_for_the_listed_one(self):
        def on_store(condition, action):
            barrier = "toy_write_barrier(heap, registers[store->holder]);"
            return barrier, f"if ({condition}) {{ {action}; }} {barrier}"

        to_itself = "registers[store->holder] == registers[store->value]"
        clears_old = "registers[store->holder]->is_marked && !registers[store->value]"
        pairs = {
            "signal": (on_store(to_itself, "abort()"), on_store(clears_old, "__builtin_trap()"),
                       ["new r0 object 1", "major", "store r0 0 nil via store"]),
            "self": (on_store(to_itself, "abort()"), on_store(clears_old, "abort()"),
                     ["new r0 object 1", "major", "store r0 0 nil via store"]),
            "slot": (on_store("store->slot == 2", "return true"),
                     ("        object->is_gray = false;\n",
                      "        object->is_gray = !is_full && object->slots[0] != NULL;\n"),
                     ["new r0 object 1", "minor", *2 * [
                         "new r1 object", "store r0 0 r1 via store", "drop r1", "minor"]]),
        }
        for name, (listed, other, program) in pairs.items():
            with self.subTest(name):
                self.toy(listed)
                self.list_first_find(*fuzz(1), "--fail-fast")
                self.toy(listed, other)
                results = self.results("replay", "-c", "./worker", self.write_trace(*program),
                                       *LISTED, expect=1)
                self.assertEqual([each["known"] for each in violations(results)], [False])

    def test_an_entry_whose_witness_passes_is_stale_where_it_is_confirmed(self):
        self.toy(SKIPS_LAST_SLOT)
        entry = self.list_first_find(*fuzz(1), "--fail-fast")
        self.toy()
        for command in fuzz(1, 5), ("run", "-c", "./worker", "--variants", 1):
            (stale,) = self.results(*command, *LISTED, expect=1)["stale"]
            self.assertIn("the witness passes", stale["message"])
        (self.folder / "known").write_text(entry.replace(" -- ", " confirmed=0.9 -- "))
        self.sweepcheck(*fuzz(1, 5), *LISTED)
        self.toy(SKIPS_LAST_SLOT)
        self.assertTrue(violations(self.results(*fuzz(1, 60), *LISTED)))

    def test_an_entry_of_the_first_release_excuses_nothing_outside_its_case(self):
        self.toy(FOLLOWS_NO_POINTERS)
        entry = "premature-sweep shape=object slot=element path=store %s versions=1.0..1.0 -- r\n"
        case = "barrier/old-holder-keeps-young-child"
        for field in "", "case=fuzz", f"case={case}", "after=store case=fuzz":
            with self.subTest(field):
                (self.folder / "known").write_text(entry % field)
                for command in fuzz(1, 5), ("run", "-c", "./worker", "reclaim/deep-list"):
                    told = self.sweepcheck(*command, *LISTED, "--no-shrink", expect=1).stdout
                    self.assertEqual("excuses nothing" in told, case not in field)

    def test_a_version_is_not_misread(self):
        self.toy(NO_BARRIER, ('"1.0"', '"g116f3ab"'))
        command = ("run", "-c", "./worker", "old-holder-keeps-young-child")
        entry = self.list_first_find(*command)
        self.assertNotIn("116", entry)
        for versions, status in ("..", 0), ("g116f3ab", 0), ("g116f3ac", 1), ("100..200", 1):
            (self.folder / "known").write_text(entry.replace(" -- ", f" versions={versions} -- "))
            self.sweepcheck(*command, *LISTED, "--no-shrink", expect=status)

    def test_a_long_name_is_kept_or_refused(self):
        name = "a-collector-whose-name-is-longer-than-thirty-nine-characters"
        command = ("run", "-c", "./worker", "cycles-die")
        self.toy(('"toy"', f'"{name}"'))
        self.assertEqual(self.results(*command)["collectors"][0]["name"], name)
        self.toy(('"toy"', f'"{name * 5}"'))
        self.assertIn("longer than 255", self.sweepcheck(*command, expect=2).stderr)


class OneDefect(ToyTest):
    def test_one_entry_covers_a_deadlock_in_every_case(self):
        run = ("run", "-c", f"{MOCKS}/finalizing:way=deadlock", "--timeout", 0.5)
        self.list_first_find(*run, "finalizer-runs-once")
        cases = self.results(*run, "weak", *LISTED)["cases"]
        self.assertGreater([case["outcome"] for case in cases].count("fail"), 5)

    def test_having_used_a_path_is_not_enough(self):
        (self.folder / "known").write_text(
            'premature-sweep needs=path:put witness="' + "; ".join(PUT_INTO_OLD) + '" -- put\n')
        self.sweepcheck("replay", "-c", doing("drop-barrier"), self.write_trace(
            "new r5 box 3", "store r5 2 r5 via set", *PUT_INTO_OLD), *LISTED)
        other = self.write_trace("new r5 box 1", "store r5 0 r5 via put",
                                 *(line.replace("put", "set") for line in PUT_INTO_OLD))
        for more in (), ("--bisect",):
            told = self.sweepcheck("replay", "-c", doing("drop-both-barriers"), other, *LISTED,
                                   *more, expect=1).stdout
            self.assertIn("fails without something that is needed by known:1", told)

    def test_a_witness_may_be_a_file_beside_the_list(self):
        (self.folder / "lists").mkdir()
        trace = self.write_trace(*PUT_INTO_OLD, name="lists/my bug.trace")
        (self.folder / "lists/known").write_text('premature-sweep witness="my bug.trace" -- r\n')
        self.sweepcheck("replay", "-c", doing("drop-barrier"), trace, "--known-failures",
                        "lists/known")


@unittest.skipUnless((WORKERS / "lua").exists(), "needs the lua worker")
class BundledLists(ToyTest):
    def test_each_defect_is_listed_for_every_version_that_has_it(self):
        for path in WORKERS.glob("*.known-failures"):
            for entry in path.read_text().splitlines():
                if entry and entry[0] != "#" and "case=" not in entry:
                    self.assertIn("witness=", entry)
                    self.assertTrue("versions=" not in entry or "confirmed=" in entry, entry)
        found = violations(self.results("fuzz", "-c", "lua", "--seed", 1, "--programs", 3000))
        self.assertTrue(all(each["known"] for each in found))
