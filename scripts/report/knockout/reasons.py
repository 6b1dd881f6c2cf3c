"""The file that says why the suite need not catch some knock-outs."""
import re
from pathlib import Path
from typing import NamedTuple

from .. import Refusal
from .sites import Site

ENTRY = re.compile(r"(\S.*?)\s+(\w+)\s+(\w+(?:#\d+)?)\s+--\s+(\S.*)")


class Reason(NamedTuple):
    place: str  # of the entry
    file: Path
    function: str
    call: str
    text: str

    def is_about(self, file: Path) -> bool:
        return file.absolute().parts[-len(self.file.parts):] == self.file.parts

    def explains(self, site: Site) -> bool:
        return self.is_about(site.file) and (self.function, self.call) == (site.function, site.call)


def read(path: Path) -> list[Reason]:
    reasons = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        entry = ENTRY.fullmatch(line.strip())
        if not entry:
            raise Refusal(f"{path}:{number}: expected FILE FUNCTION CALL -- reason")
        reasons.append(Reason(f"{path}:{number}", Path(entry[1]), entry[2], entry[3], entry[4]))
    return reasons
