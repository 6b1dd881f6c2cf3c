"""refgc's own checks name the invariant that each planted fault breaks, and no other fault."""
import re
import textwrap
import unittest
from collections import Counter

from support import IS_LONG, SOURCE, WORKERS, CommandTest

REFERENCE = SOURCE / "reference"
RECORDS = "".join(path.read_text() for path in sorted(REFERENCE.glob("faults/*.faults")))
BREAKS = dict(re.findall(r"^fault (\S+)$.*?^breaks (\S+)$", RECORDS, re.M | re.S))
# With the checks on, a call has many more instructions to be preempted at.
SLOW = set() if IS_LONG else set(re.findall(
    r"^fault (\S+)$", (REFERENCE / "faults/13-threads.faults").read_text(), re.M))
INVARIANTS = set(re.findall(r"^ \* (\w+\.[\w-]+)$", (REFERENCE / "src/invariants.h").read_text(),
                            re.M))


def cases_that_catch(fault):
    """From the published table, with the cases that catch the fewest faults first."""
    rows = re.findall(r"^\| `(\S+/\S+)` \| (.*) \|$", (SOURCE / "results/faults.md").read_text(),
                      re.M)
    rows.sort(key=lambda row: row[1].count(","))
    return [case for case, faults in rows if f"`{fault}`" in faults]


class Texts(unittest.TestCase):
    def test_the_invariants_that_are_stated_are_those_that_are_checked(self):
        code = "".join(path.read_text() for path in REFERENCE.glob("src/**/*.c"))
        self.assertEqual(set(re.findall(r'(?:REQUIRE\(heap, |BROKEN\()"(.*?)"', code)), INVARIANTS)

    def test_the_manual_counts_the_records(self):
        manual = (SOURCE / "docs/faults.md").read_text()
        counts = Counter("An invariant's id" if broken in INVARIANTS else f"`{broken}`"
                         for broken in BREAKS.values())
        rows = re.findall(r"^\| (.*?) \| (\d+) \|", manual, re.M)
        self.assertEqual({title: int(count) for title, count in rows}, counts)
        self.assertIn(f"catch {rows[0][1]} of the {len(BREAKS)} faults", manual)

    def test_the_manual_shows_a_real_record(self):
        example, = re.findall(r"(?:^    .*\n)+", (SOURCE / "docs/faults.md").read_text(), re.M)
        self.assertIn(textwrap.dedent(example), RECORDS)


@unittest.skipUnless((WORKERS / "refgc-faulty").exists(), "refgc is not built")
class Checks(CommandTest):
    def named(self, fault, case):
        """The invariants that refgc says are broken while the case fails."""
        results = self.results("run", "-c", f"refgc-faulty:fault={fault},check=on", "--fail-fast",
                               "--no-shrink", "--timeout=2", case,
                               *["--variants=4096"] * case.startswith("threads/"), expect=1)
        return set(re.findall(r"refgc: invariant (\S+) is broken", str(results)))

    def test_each_fault_that_breaks_an_invariant_is_caught_under_its_id(self):
        for fault, broken in BREAKS.items():
            if broken in INVARIANTS and fault not in SLOW:
                with self.subTest(fault):
                    self.assertTrue(any(broken in self.named(fault, case)
                                        for case in cases_that_catch(fault)), broken)

    def test_the_other_faults_raise_no_alarm(self):
        for fault, broken in BREAKS.items():
            if broken not in INVARIANTS and fault not in SLOW:
                with self.subTest(fault):
                    self.assertEqual(self.named(fault, cases_that_catch(fault)[0]), set())

    def test_the_checks_are_off_unless_asked_for(self):
        results = self.results("run", "-c", "refgc-faulty:fault=drop-barrier", "--no-shrink",
                               "old-holder-keeps-young-child", expect=1)
        self.assertIn("premature-sweep", str(results))
        self.assertNotIn("is broken", str(results))

    def test_a_program_may_leave_out_a_barrier_on_purpose(self):
        self.sweepcheck("run", "-c", "refgc-faulty:check=on", "--strict",
                        "missing-barrier/no-barrier")
