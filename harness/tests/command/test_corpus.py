"""The corpus and its rules agree, and it catches every fault of refgc-faulty."""
import re
import unittest

from support import IS_SANITIZED, SOURCE, CommandTest

FAMILIES = {"barrier", "missing-barrier", "incremental", "coroutine", "external", "weak", "moving",
            "reclaim", "scale", "random", "threads", "compiled"}


def documented_rules():
    return set(re.findall(r"^\| `([a-z]+\.[a-z-]+)` \|", (SOURCE / "docs/rules.md").read_text(),
                          re.MULTILINE))


def published_catchers():
    """Each fault in results/faults.md, with the cases that the page names for it."""
    rows = re.findall(r"^\| `([a-z0-9-]+)` \|.*\| (`.*`) \|$",
                      (SOURCE / "results/faults.md").read_text(), re.MULTILINE)
    return {fault: re.findall(r"`(.*?)`", cases) for fault, cases in rows}


class CorpusTest(CommandTest):
    def names(self, kind):
        listed = self.sweepcheck("list", kind, "-c", "refgc-faulty")
        return [line.split()[0] for line in listed.stdout.splitlines()]

    def test_each_file_is_the_one_case_that_it_is_named_after(self):
        files = [f"{path.parent.name}/{path.stem.replace('_', '-')}"
                 for path in SOURCE.glob("cases/*/*.c")]
        self.assertCountEqual(self.names("cases"), files)
        self.assertEqual({name.partition("/")[0] for name in files}, FAMILIES)

    def test_every_case_cites_a_rule_and_is_conclusive_on_refgc(self):
        cases = self.results("run", "-c", "refgc", "--strict",
                             *FAMILIES - {"threads", "compiled"})["cases"]
        cases += self.results("run", "-c", "refgc", "--strict", "--variants=16", "threads")["cases"]
        self.assertEqual({entry["rule"] for entry in cases}, documented_rules())
        unpassed = {entry["case"].partition("/")[0] for entry in cases
                    if entry["outcome"] != "pass"}
        self.assertEqual(unpassed, {"moving", "scale"})
        self.assertEqual([entry["case"] for entry in cases if entry["outcome"] != "pass"
                          and not entry["case"].startswith("moving/")], ["scale/many-compactions"])

    def test_the_harness_cites_only_documented_rules(self):
        families = "|".join({rule.partition(".")[0] for rule in documented_rules()})
        cited = {rule for folder in ("trace", "model")
                 for path in (SOURCE / "harness" / folder).glob("*.c")
                 for rule in re.findall(rf'"((?:{families})\.[a-z-]{{2,}})"', path.read_text())}
        self.assertIn("sweep.garbage", cited)
        self.assertEqual(cited, documented_rules())

    def test_each_operation_is_documented(self):
        keywords = re.findall(r'^OPERATION\(\w+, \w+, "(.*?)"',
                              (SOURCE / "harness/trace/operations.h").read_text(), re.M)
        self.assertIn("make-old", keywords)
        for keyword in keywords:
            self.assertRegex((SOURCE / "docs/traces.md").read_text(), f"`{keyword}[ `]")

    def test_each_call_that_only_acts_notes_its_line(self):
        header = (SOURCE / "harness/include/sweepcheck/case.h").read_text()
        calls = set(re.findall(r"^void (sc_\w+)\(struct sc_mutator", header, re.M))
        self.assertIn("sc_store", calls)
        self.assertLessEqual(calls, set(re.findall(r"SC_HERE\((sc_\w+),", header)))

    def test_only_the_model_reaches_verdicts(self):
        kinds = re.search(r"enum sc_violation {(.*?)}",
                          (SOURCE / "harness/trace/violation.h").read_text(), re.S)[1]
        named = "|".join(re.findall(r"SC_\w+", kinds))
        self.assertIn("SC_PREMATURE_SWEEP", named)
        for folder in "engine", "sources", "worker", "workloads":
            for path in (SOURCE / "harness" / folder).rglob("*.[ch]"):
                self.assertNotRegex(path.read_text(), rf"\b({named}|sc_blame\w*)\b", path)

    def test_with_no_fault_selected_nothing_is_caught(self):
        cases = {case for cases in published_catchers().values() for case in cases}
        self.sweepcheck("run", "-c", "refgc-faulty", "--strict", "--variants=16", *cases)
        for barrier in ("card", "field"):
            self.sweepcheck("run", "-c", f"refgc-faulty:barrier={barrier}", "--strict", "barrier")

    @unittest.skipIf(IS_SANITIZED, "the table is of another build's instructions")
    def test_no_fault_escapes_the_cases_that_are_published_for_it(self):
        catchers = published_catchers()
        self.assertCountEqual(catchers, self.names("faults"), "run scripts/tools/fault_matrix.py")
        for fault, cases in catchers.items():
            with self.subTest(fault):
                results = self.results("run", "-c", f"refgc-faulty:fault={fault}", "--fail-fast",
                                       "--no-shrink", "--timeout=2", "-j1", *cases, expect=1)
                self.assertIn("fail", [entry["outcome"] for entry in results["cases"]])
