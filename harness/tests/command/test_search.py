"""fuzz and exhaust."""
import unittest

from support import CommandTest, WORKERS, violations

FAULTY = "refgc-faulty:fault=drop-barrier"


def operations_of(path):
    lines = [line.partition("#")[0].strip() for line in path.read_text().splitlines()[2:]]
    return [line for line in lines if line]


class Fuzz(CommandTest):
    def test_a_right_collector_passes(self):
        for collector in ("refgc", "refgc:promote=3", "refgc-card", "refgc-field", "refgc-nongen"):
            with self.subTest(collector):
                [search] = self.results("fuzz", "-c", collector, "--seed", 1,
                                        "--programs", 1536)["searches"]
                self.assertEqual((search["programs"], search["violations"]), (1536, []))
                self.assertGreater(search["collections"], 1536)
                # Only the program of raw stores breaks an obligation, and only with a barrier.
                self.assertEqual(search["expected_losses"], collector != "refgc-nongen")

    def first_find(self, fault, *arguments):
        return ("fuzz", "-c", f"refgc-faulty:fault={fault}", "--seed", 1, "--programs", 20000,
                "--fail-fast", "--no-shrink", "-j", 1, *arguments)

    def test_themes_reach_what_small_programs_cannot(self):
        for fault, kind in [("mark-stack-overflows", "premature-sweep"),
                            ("ignore-external-bytes", "memory-bound"),
                            ("verifier-skips-young", "missed-barrier")]:
            with self.subTest(fault):
                found = violations(self.results(*self.first_find(fault), expect=1))[0]
                self.assertEqual(found["kind"], kind)
                trace = self.folder / "out" / found["trace"]
                self.sweepcheck("replay", "--no-shrink", trace, expect=1)
                self.sweepcheck("replay", "-c", "refgc", trace)

    def test_a_find_without_a_store_is_listed_by_its_witness(self):
        told = self.sweepcheck(*self.first_find("large-not-counted", "--out", "out"), expect=1)
        entry = told.stdout.partition("to list it")[2].splitlines()[0]
        self.assertIn("memory-bound witness=", entry)
        [trace] = (self.folder / "out/traces").glob("memory-bound-*")
        replay = ("replay", "--no-shrink", trace, "--known-failures", "known")
        (self.folder / "known").write_text(entry)
        self.sweepcheck(*replay)
        (self.folder / "known").write_text(entry.replace(" -- ", " rule=external.bounded -- "))
        self.sweepcheck(*replay, expect=1)

    def test_a_seed_gives_the_same_programs_whatever_j_is(self):
        def counts(*arguments):
            [search] = self.results("fuzz", "-c", "refgc", "--programs", 1500,
                                    *arguments)["searches"]
            return search["operations"]
        whole = counts("--seed", 7, "-j", 1)
        # A conservative collector's answers, which the programs follow, vary a little.
        self.assertAlmostEqual(counts("--seed", 7, "-j", 3), whole, delta=whole / 2000)
        self.assertNotEqual(counts("--seed", 8), whole)

    def test_each_bug_is_told_once_and_no_operation_of_its_trace_can_go(self):
        found = violations(self.results("fuzz", "-c", FAULTY, "--seed", 1, "--programs", 12,
                                        expect=1))
        signatures = [tuple(map(violation.get, ("kind", "shape", "slot", "path")))
                      for violation in found]
        self.assertGreater(len(found), 1)
        self.assertEqual(len(set(signatures)), len(signatures))
        shortest = min(found, key=lambda violation: violation["operations"])
        operations = operations_of(self.folder / "out" / shortest["trace"])
        self.assertLessEqual(len(operations), 8)
        self.sweepcheck("replay", "-c", FAULTY, self.write_trace(*operations), expect=1)
        self.sweepcheck("replay", "-c", "refgc", self.write_trace(*operations))
        for left_out in range(len(operations)):
            trace = self.write_trace(*operations[:left_out], *operations[left_out + 1:])
            done = self.sweepcheck("replay", "-c", FAULTY, trace, expect=None)
            self.assertNotEqual(done.returncode, 1, operations[left_out])

    def test_shrinking_drops_detours_and_shapes_that_play_no_part(self):
        trace = self.write_trace("new r0 plain 1", "make-old r0", "alias r1 r0",
                                 "new r2 coroutine", "store r1 0 r2 via store", "drop r2", "minor")
        [found] = violations(self.results("replay", "-c", FAULTY, "--shrink", trace, expect=1))
        self.assertEqual(operations_of(self.folder / "out" / found["trace"]),
                         ["new r0 plain 1", "make-old r0", "new r2 plain",
                          "store r0 0 r2 via store", "drop r2", "minor"])

    @unittest.skipUnless((WORKERS / "lua").exists(), "needs the lua worker")
    def test_a_known_bug_hides_no_other(self):
        arguments = ("fuzz", "-c", "lua:mode=incremental", "--seed", 1, "--programs", 8000,
                     "--no-shrink", "--known-failures", "known")
        entries = (WORKERS / "lua.known-failures").read_text().splitlines()
        (self.folder / "known").write_text(next(line for line in entries if "all-weak;" in line))
        results = self.results(*arguments, expect=None)
        if results["collectors"][0]["version"] != "5.4.4":
            self.skipTest("needs the defects of Lua 5.4.4")
        known = {violation.get("slot"): violation["known"] for violation in violations(results)}
        self.assertTrue(known["metatable"])
        self.assertFalse(known["allocation-failure"])
        self.assertEqual(results["exit_status"], 1)

    def test_bytes_stand_for_one_program(self):
        (self.folder / "input").write_bytes(bytes((i * i * 31 + i) % 251 for i in range(3000)))
        [search] = self.results("fuzz", "-c", "refgc", "--input", "input")["searches"]
        self.assertEqual(search["programs"], 1)
        self.assertGreater(search["operations"], 20)
        self.assertIn("missing", self.sweepcheck("fuzz", "-c", "refgc", "--input", "missing",
                                                 expect=2).stderr)


class Exhaust(CommandTest):
    def search(self, *arguments, expect=0):
        return self.results("exhaust", *arguments, expect=expect)["searches"][0]

    def test_it_counts_and_names_what_it_covered(self):
        # new, minor and major; then 8 ways on after new, and those 3 after each of the others.
        search = self.search("-c", "refgc", "--depth", 2)
        self.assertEqual(search["programs"], 3 + 8 + 3 + 3)
        self.assertIn("every program of 1 to 2 operations", search["coverage"])

    def test_a_dropped_barrier_takes_six_operations(self):
        self.search("-c", FAULTY, "--depth", 4)
        [found] = self.search("-c", FAULTY, "--depth", 6, expect=1)["violations"]
        self.assertEqual(found["kind"], "premature-sweep")

    def test_bad_input(self):
        for arguments, words in [((), "--depth"), (("--depth", 99), "from 1 to 12"),
                                 (("--depth", 2, "--shape", "plian"), "nearest is 'plain'"),
                                 (("--depth", 2, "--shard", "3/2"), "from 1 to 2")]:
            done = self.sweepcheck("exhaust", "-c", "refgc", *arguments, expect=2)
            self.assertIn(words, done.stderr)
