"""An inconclusive case comes with a hint of what to change."""
import re

from support import SOURCE
from toy import COLLECT, ToyTest


def joined(path):
    """With each string that is split over lines made one."""
    return re.sub(r'"\s*\n\s*"', "", path.read_text())


class Hints(ToyTest):
    def test_each_reason_has_one(self):
        parts = re.findall(r'\{"(.*?)",', joined(SOURCE / "harness/supervisor/trials/hints.c"))
        folders = "cases", "harness/engine", "harness/model", "harness/sources"
        sources = [path for folder in folders for path in (SOURCE / folder).rglob("*.[ch]")]
        calls = [call for path in sources
                 for call in re.findall(r"sc_(?:doubt|inconclusive)\(([^;{]*)\);", joined(path))]
        reasons = [reason for call in calls for reason in re.findall(r'"(.*?)"', call)]
        self.assertGreater(len(reasons), 20)
        self.assertEqual([each for each in reasons if not any(part in each for part in parts)], [])

    def test_it_is_shown_once(self):
        self.toy((COLLECT, "request = SC_COLLECT_MAJOR;\n" + COLLECT))
        told = self.sweepcheck("run", "-c", "./worker", "barrier", "--variants", 2, expect=1).stdout
        self.assertEqual(told.count("turning a requested minor into a major"), 1)
        self.assertRegex(told, r"hint +for barrier/\S+ on ./worker and \d+ more: ")
