"""The published figures say what was measured, and the scripts behind them count honestly."""
import json
import re
import subprocess
import sys
import unittest
from collections import Counter
from unittest import mock

from support import BUILD, SOURCE, WORKERS, CommandTest

sys.path.insert(0, str(SOURCE / "scripts/tools"))
import fault_matrix  # noqa: E402
import mutate  # noqa: E402
import targets  # noqa: E402

REFERENCE = SOURCE / "reference"


def page(name):
    return (SOURCE / name).read_text()


def published_rows():
    """The table of results/mutants.md, as {file: {column: cell}}."""
    header, _, *rows = ([cell.strip(" `") for cell in line.strip("|").split("|")]
                        for line in page("results/mutants.md").splitlines() if line.startswith("|"))
    return {row[0]: dict(zip(header, row)) for row in rows}


class Mutants(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.by_file = {file: list(mutate.mutants_of(file))
                       for file in mutate.source_files("x86_64")}
        cls.names = [mutant.name for mutants in cls.by_file.values() for mutant in mutants]

    def test_every_file_of_refgc_is_taken(self):
        files = {str(path.relative_to(REFERENCE)) for folder in ("src", "include")
                 for path in (REFERENCE / folder).rglob("*") if path.is_file()}
        checker = {file for file in files if file.startswith("src/check/")}
        self.assertEqual(files - set(self.by_file),
                         checker | {"src/invariants.h", "src/platform/aarch64.c"})

    def test_no_check_is_mutated_or_left_in_a_mutant(self):
        self.assertIn("REQUIRE(", (REFERENCE / "src/collect.c").read_text())
        for mutants in self.by_file.values():
            for mutant in mutants:
                self.assertNotRegex(mutant.text, r"REQUIRE|is_checking|refgc_check_", mutant.name)

    def test_every_function_has_a_mutant(self):
        for file, mutants in self.by_file.items():
            bodies = len(re.findall(r"^\{", (REFERENCE / file).read_text(), re.M))
            functions = {mutant.name.split()[1] for mutant in mutants} - {"ENTRY:"}
            self.assertEqual(len(functions), bodies, file)
        self.assertTrue(self.by_file["src/platform/x86_64.c"])
        self.assertEqual(len(set(self.names)), len(self.names))

    def test_the_table_agrees_with_the_survivors(self):
        """Both record one past measurement, so neither is held to today's source."""
        rows, survivors = published_rows(), mutate.read_survivors()
        total = rows.pop("All")
        for file, row in rows.items():
            listed = Counter(label.kind for name, label in survivors.items()
                             if name.split()[0] == file.rpartition("/")[2])
            self.assertEqual(listed, +Counter({kind: int(row[kind]) for kind in mutate.COLUMNS}))
            self.assertEqual(int(row["Mutants"]), int(row["Caught"]) + sum(listed.values()), file)
        for column in "Mutants", "Caught", *mutate.COLUMNS:
            self.assertEqual(int(total[column]), sum(int(row[column]) for row in rows.values()))
        self.assertEqual(int(total["Mutants"]) - int(total["Caught"]), len(survivors))

    def test_the_figures_say_what_they_were_measured_on(self):
        commits, = re.findall(r"as of commit (.+)\.", page("results/mutants.md"))
        self.assertIn(f"as of commit {commits}.", page("docs/mutants.md"))

    def test_the_headline_figures_come_from_the_table(self):
        total = published_rows()["All"]
        caught, mutants = int(total["Caught"]), int(total["Mutants"])
        harmful = mutants - int(total["cost"]) - int(total["equivalent"])
        self.assertEqual(re.findall(r"\*\*(.*?%)\*\*", page("docs/mutants.md")),
                         [f"{caught / mutants:.1%}", f"{caught / harmful:.1%}"])
        self.assertEqual(re.search(mutate.README_FIGURES, page("README.md")).groups(),
                         (f"{caught / mutants:.0%}", f"{mutants:,}", f"{caught / harmful:.0%}"))

    def test_the_mutants_that_crash_and_hang_are_not_called_harmless(self):
        harmless = [name for name, label in mutate.read_survivors().items()
                    if label.kind in ("cost", "equivalent")]
        for name in ("object.c refgc_barrier_scan: drop heap->barrier_log.top = "
                     "heap->barrier_log.base;", "stacks.c scan_dirty: flip others_wait"):
            self.assertNotIn(name, harmless)

    def test_a_failure_outranks_a_reading(self):
        harmless = mutate.Label("cost", "only slower")
        for how, listed, kind in (("crash in fuzz", harmless, "exposed"), ("", harmless, "cost"),
                                  ("", mutate.Label("exposed", "once"), "unread"),
                                  ("", None, "unread")):
            record = {"outcome": mutate.SURVIVED, "how": how}
            self.assertEqual(mutate.label_of(record, listed).kind, kind)


class Verdicts(CommandTest):
    def verdict(self, setting, *arguments):
        bench = mutate.Bench.__new__(mutate.Bench)
        bench.build, bench.make = self.folder, lambda target: True
        (self.folder / "bin").mkdir(exist_ok=True)
        command = self.folder / "bin/sweepcheck"
        if not command.exists():
            command.symlink_to(BUILD / "bin/sweepcheck")
        return bench.verdict("run", setting, *arguments)[0]

    @unittest.skipUnless((WORKERS / "refgc-faulty").exists(), "refgc is not built")
    def test_only_a_violation_is_a_catch(self):
        case = "old-holder-keeps-young-child"
        self.assertEqual(self.verdict("refgc", case), mutate.SURVIVED)
        self.assertEqual(self.verdict("refgc-faulty:fault=drop-barrier", case), mutate.CAUGHT)
        self.assertEqual(self.verdict("refgc:promote=9", case), mutate.NO_VERDICT)

    def test_a_run_that_fails_without_one_is_not(self):
        overran = {"kind": "crash", "message": "the worker was killed by SIGXCPU"}
        for violations, outcome in ([], mutate.UNTESTED), ([overran], mutate.NO_VERDICT):
            def run(*command):
                (self.folder / "out").mkdir()
                (self.folder / "out/results.json").write_text(
                    json.dumps({"cases": [{"case": "a/b", "violations": violations}]}))
                return subprocess.CompletedProcess(command, 1)

            with mock.patch.object(mutate, "limited", run):
                self.assertEqual(self.verdict("refgc"), outcome)


class PlantedFaults(unittest.TestCase):
    def test_each_count_says_that_the_suite_was_written_for_them(self):
        texts = {name: page(name) for name in ("README.md", "docs/faults.md", "docs/searching.md")}
        texts["fault_matrix.py"] = fault_matrix.render({}, {}, {}, [], [])
        for name, text in texts.items():
            counts = [part for part in re.split(r"\n(?=[\n|-])", text)
                      if "faults" in part and re.search(r"\ball \d+|\b\d+ of ", part)]
            self.assertTrue(counts, name)
            for part in counts:
                self.assertIn("written for", " ".join(part.split()), name)


class Barrier(unittest.TestCase):
    def test_no_count_includes_rep_stosb(self):
        def callgrind(*command, GLIBC_TUNABLES=""):
            self.assertIn("x86_rep_stosb_threshold", GLIBC_TUNABLES)
            is_whole = not any("toggle-collect" in str(word) for word in command)
            has_barrier = command[-3].name == "refgc"
            return f"Collected : {300 + 200 * is_whole + 25 * has_barrier}"

        with mock.patch.object(targets, "run", callgrind):
            row, = targets.barrier(BUILD)
        self.assertTrue(row.measured.startswith("5.0%"), row)
