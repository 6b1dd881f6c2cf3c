"""A copying collector, adapted as docs/adapters.md tells, passes; each of its faults is caught."""
from support import MOCKS, CommandTest, violations

COPYING = MOCKS / "copying"
# The faults that something other than the moving family is there to find.
FINDERS = {"short-scan": "reclaim/every-element-is-traced", "last-root": "doctor/roots",
           "ephemeron-round": "weak/ephemeron-chain"}
# Those that a certain case of that family must find.
CASES = {"young-pin": "pinned-object-stays-put", "old-pin": "pinned-object-stays-put",
         "pin-root": "pinned-object-stays-put", "one-pin": "pins-are-counted",
         "pin-count": "pins-are-counted", "pin-table": "many-objects-are-pinned",
         "pinned-slot": "pinned-holder-is-updated", "pinned-barrier": "pinned-holder-is-updated",
         "pinned-target": "pinned-target-of-a-weak-slot", "island-kept": "unpinned-object-dies",
         "ephemeron-key": "ephemeron-follows-key", "old-lost": "sparse-old-heap-is-compacted"}
FINDERS.update({fault: f"moving/{case}" for fault, case in CASES.items()})


class Copying(CommandTest):
    def failures(self, command, options, *arguments):
        results = self.results(command, "-c", f"{COPYING}:{options}", *arguments, expect=1)
        return [violation["found_in"] for violation in violations(results)]

    def test_it_passes_with_and_without_reclamation(self):
        for collector in COPYING, f"{COPYING}:watched=0", f"{COPYING}:watched=2":
            families = ["moving", "weak", "barrier"] if str(collector).endswith("=2") else []
            for command, case in ((["doctor"], "doctor/left-out-barrier"),
                                  (["run", "--variants", 16, *families],
                                   "moving/pinned-holder-is-updated")):
                cases = self.results(*command, "-c", collector)["cases"]
                self.assertIn((case, "pass"), [(each["case"], each["outcome"]) for each in cases])

    def test_run_catches_each_fault(self):
        faults = self.sweepcheck("list", "faults", "-c", COPYING).stdout.splitlines()
        self.assertEqual(len(faults), 23)
        for fault in (line.split()[0] for line in faults):
            with self.subTest(fault):
                finder = FINDERS.get(fault, "moving/")
                found = self.failures("run", f"fault={fault}", "--no-shrink", "--fail-fast",
                                      finder if finder[-1] != "/" and "doctor" not in finder
                                      else "moving")
                self.assertTrue([name for name in found if name.startswith(finder)], found)

    def test_the_doctor_names_a_stale_pointer_into_the_idle_half(self):
        checks = {"stale-root": "roots", "last-root": "roots", "stale-slot": "trace"}
        for fault, check in checks.items():
            for watched in 0, 1:
                with self.subTest(fault, watched=watched):
                    self.assertEqual(self.failures("doctor", f"fault={fault},watched={watched}"),
                                     [f"doctor/{check}"])

    def test_the_doctor_names_a_heap_that_is_too_small(self):
        self.assertEqual(self.failures("doctor", "heap-mib=1"), ["doctor/room"])

    def test_ephemerons_made_with_their_key_skip_only_what_needs_an_older_one(self):
        cases = self.results("run", "-c", COPYING, "weak/*ephemeron*", "--variants", 4)["cases"]
        outcomes = {case["case"]: case["outcome"] for case in cases}
        self.assertEqual(outcomes["weak/ephemeron-chain"], "pass")
        self.assertEqual(outcomes["weak/old-ephemeron-gets-young-value"], "skip")

    def test_an_ephemeron_may_be_made_from_its_own_register(self):
        self.results("replay", "-c", COPYING, self.write_trace(
            "new r0 ephemeron", "alias r1 r0", "pair r0 key r0 r0 via make-ephemeron", "major",
            "load r2 r0 key", "load r3 r0 value"))

    def test_a_pin_must_be_in_range_and_in_the_right_state(self):
        for lines, words in ((["pin r0 1024"], "numbered from"), (["unpin r1 3"], "not in use"),
                             (["pin r0 3", "pin r0 3"], "is in use")):
            trace = self.write_trace("new r0 array", *lines)
            self.assertIn(words, self.sweepcheck("replay", "-c", COPYING, trace, expect=2).stderr)

    def test_the_fuzzer_pins(self):
        fuzz = ("--seed", 1, "--programs", 300, "--no-shrink", "--fail-fast")
        self.results("fuzz", "-c", f"{COPYING}:watched=2", *fuzz)
        self.assertTrue(self.failures("fuzz", "fault=pinned-slot", *fuzz))

    def test_native_workloads_keep_out_of_the_header(self):
        results = self.results("bench", "--quick", "--runs", 1, "-c", COPYING,
                               "gcbench", "lru-cache")
        self.assertEqual([(each["outcome"], each["through"]) for each in results["benchmarks"]],
                         [("pass", "native")] * 2)


def table(size):
    """So many old objects in r0, after one in r5."""
    return ["new r5 array", "minor", f"new r0 array {size}",
            *(f"new r1 array\nstore r0 {index} r1 via set" for index in range(size))]


class Polling(CommandTest):
    """A minor in a large heap passes over old objects, which must change no verdict."""

    def replay(self, options, *lines, expect):
        return self.results("replay", "-q", "-c", f"{COPYING}:{options}", self.write_trace(*lines),
                            expect=expect)

    def test_an_old_object_that_a_minor_frees_is_blamed_on_that_minor(self):
        growth = [*table(2000), "minor 3", "new r2 array 30000", "minor", "garbage 1 array"]
        for ending in ["minor 2"], ["minor 2", "drop r5", "minor", "major"]:
            (hooked,), (polled,) = (
                violations(self.replay(f"fault=old-lost,watched={how}", *growth, *ending, expect=1))
                for how in (1, 2))
            self.assertEqual(polled["kind"], "premature-sweep")
            for key in "signature", "rule", "story":
                self.assertEqual(polled[key], hooked[key])

    def test_old_garbage_that_a_minor_frees_is_no_violation(self):
        self.replay("fault=old-lost,watched=2", *table(2000), "minor 3", "drop r5",
                    "new r2 array 30000", "minor 3", expect=0)

    def test_minors_cost_no_more_in_a_large_heap(self):
        def cpu_s(how):
            results = self.replay(f"watched={how}", *table(40000), "minor 5000", expect=0)
            return results["cases"][0]["cpu_s"]
        self.assertLess(cpu_s(2), 4 * cpu_s(1) + 0.1)
