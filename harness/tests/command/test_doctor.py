"""The doctor names each mistake of an adapter, and `run` begins with its first checks."""
import json
import re
import shlex

from support import MOCKS, SOURCE, WORKERS, CommandTest, violations
from toy import ToyTest

MISTAKEN = MOCKS / "mistaken"


def mistakes():
    source = (SOURCE / "harness/tests/mocks/mistaken.c").read_text()
    return re.findall(r'"([a-z.-]+)"', re.search(r'"none",(.*?)NULL', source, re.S)[1])


def failures(results):
    return [case["case"] for case in results["cases"] if case["outcome"] == "fail"]


class Slots(ToyTest):
    def test_one_that_no_path_writes_is_noted(self):
        self.toy(("        .allocate =",
                  '.shapes = (struct sc_shape[]){{"object", 7, .named = {{"parent"}}}, {0}},\n'
                  ".allocate ="),
                 ("holder->slots[load->slot]", "holder->slots[load->slot & 7]"))
        self.assertRegex(self.sweepcheck("doctor", "-c", "./worker").stdout,
                         r"\nnote +No store path writes the slot 'parent' of 'object'")


class Doctor(CommandTest):
    def test_each_mistake_gets_one_message_with_a_fix(self):
        for mistake in set(mistakes()) - {"allocation-failure", "finalizer-order"}:
            with self.subTest(mistake):
                output = self.sweepcheck("doctor", "-c", f"{MISTAKEN}:mistake={mistake}",
                                         "--out", "out", expect=1).stdout
                self.assertEqual(len(re.findall(r"^MISTAKE ", output, re.M)), 1, output)
                self.assertEqual(len(re.findall(r"^ +fix ", output, re.M)), 1, output)
                if mistake == "reset":
                    self.assertIn("outlives its program", output)
                else:
                    self.assertEqual(failures(self.saved()), ["doctor/" + mistake.split(".")[0]])

    def test_what_a_sound_adapter_may_do_is_only_a_note(self):
        output = self.sweepcheck("doctor", "-c", f"{MISTAKEN}:mistake=allocation-failure").stdout
        self.assertRegex(output, r"\nnote +An injected failure")

    def test_unrelated_mistakes_are_told_together(self):
        results = self.results("doctor", "-c", f"{MISTAKEN}:mistake=finalizer-order", expect=1)
        self.assertEqual(failures(results), ["doctor/revival", "doctor/finalizer-order"])

    def saved(self):
        return json.loads((self.folder / "out/results.json").read_text())

    def test_a_sound_adapter_passes(self):
        results = self.results("doctor", "-c", MISTAKEN)
        self.assertIn("doctor/left-out-barrier",
                      [case["case"] for case in results["cases"] if case["outcome"] == "pass"])

    def test_bundled_adapters_pass(self):
        if all(worker.suffix for worker in WORKERS.glob("*")):
            self.skipTest("no collector was built")
        self.assertNotIn("MISTAKE", self.sweepcheck("doctor").stdout)

    def test_the_message_names_the_path_and_its_command_repeats_the_loss(self):
        output = self.sweepcheck("doctor", "-c", f"{MISTAKEN}:mistake=barrier", expect=1).stdout
        self.assertRegex(output, r"\n +in path other-set\n")
        command = shlex.split(re.search(r"^ +repeat (.*)", output, re.M)[1])
        self.assertIn("premature-sweep", self.sweepcheck(*command[1:], expect=1).stdout)

    def test_a_known_failure_is_no_mistake(self):
        (self.folder / "known").write_text(
            "premature-sweep path=other-set case=doctor/barrier versions=1..1 -- no barrier\n")
        output = self.sweepcheck("doctor", "-c", f"{MISTAKEN}:mistake=barrier",
                                 "--known-failures", "known").stdout
        self.assertIn("known in path other-set", output)


class QuickForm(CommandTest):
    def test_a_worker_that_reads_nothing_back_is_one_error(self):
        for mistake in "allocate", "store":
            done = self.sweepcheck("run", "-c", f"{MISTAKEN}:mistake={mistake}", expect=2)
            self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
            self.assertIn(f"{mistake} must", done.stderr)

    def test_whatever_else_it_finds_is_a_violation_and_the_cases_run(self):
        for mistake, check, kind in (("roots", "doctor/roots", "premature-sweep"),
                                     ("store.one-path", "doctor/store", "corruption")):
            results = self.results("run", "-c", f"{MISTAKEN}:mistake={mistake}", "--no-shrink",
                                   "reclaim/cycles-die", expect=1)
            self.assertEqual([case["case"] for case in results["cases"]],
                             ["reclaim/cycles-die", check])
            self.assertEqual(violations(results)[-1]["kind"], kind)

    def test_what_it_finds_can_be_listed_as_it_suggests(self):
        arguments = ["run", "-c", f"{MOCKS}/copying:fault=last-root", "reclaim/cycles-die"]
        entry = re.search(r"to list it +(.*)", self.sweepcheck(*arguments, expect=1).stdout)[1]
        self.assertIn("new r63", entry)
        (self.folder / "known").write_text(entry)
        self.sweepcheck(*arguments, "--known-failures", "known")

    def test_no_planted_fault_becomes_a_harness_error(self):
        if not (WORKERS / "refgc-faulty").exists():
            self.skipTest("refgc was not built")
        faults = self.sweepcheck("list", "faults", "-c", "refgc-faulty").stdout.splitlines()
        self.assertTrue(faults)
        collectors = [f"--collector=refgc-faulty:fault={line.split()[0]}" for line in faults]
        done = self.sweepcheck("run", *collectors, "--no-shrink", "--variants", 1, "--timeout", 2,
                               "reclaim/cycles-die", expect=None)
        self.assertIn(done.returncode, (0, 1), done.stderr)
