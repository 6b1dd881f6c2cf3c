"""Runs other programs, and tells whether a build changed the code that a worker runs."""
import contextlib
import hashlib
import os
import re
import signal
import struct
import subprocess
from pathlib import Path
from typing import Iterator, Sequence

from .. import Refusal, estimates

GRACE_SECONDS = 5
ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
SECTION_IS_CODE = 4


def run(command: Sequence[str | Path], log: Path, seconds: float | None = None) -> int | None:
    """The exit status, or None if time ran out. A command that is cut short is ended with all its
    children, so that no compiler is still reading a file that has been restored."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                 start_new_session=True)
    try:
        return child.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if child.returncode is None:
            for ending in signal.SIGTERM, signal.SIGKILL:
                with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(child.pid, ending)
                    child.wait(GRACE_SECONDS)


def worker_of(collector: str) -> Path:
    """The file that `-c` names."""
    name = collector if os.path.exists(collector) else re.sub(r":[^/]*$", "", collector)
    bundled = estimates.prefix / "libexec/sweepcheck" / name
    return bundled if "/" not in name and bundled.exists() else Path(name)


def libraries_of(worker: Path) -> list[Path]:
    listed = subprocess.run(["ldd", worker.absolute()], capture_output=True).stdout
    return [Path(os.fsdecode(path)) for path in re.findall(rb"(?m)(?:=> |^\t)(\S*/.*) \(0x", listed)
            if b"=>" not in path]


def code_in(file: Path) -> Iterator[bytes]:
    """The instructions of an ELF file, and the whole of any other. Debugging information and the
    date of the build change even if the compiler never saw the call."""
    data = file.read_bytes()
    is_elf = data.startswith(ELF_64_LITTLE_ENDIAN)
    table, entry_size, count = struct.unpack_from("<Q10xHH", data, 0x28) if is_elf else (0, 0, 0)
    if not count:
        yield data
    for index in range(count):
        flags, start, size = struct.unpack_from("<8xQ8xQQ", data, table + index * entry_size)
        if flags & SECTION_IS_CODE:
            yield data[start:start + size]


def fingerprint(collectors: Sequence[str], others: Sequence[Path]) -> str:
    workers = sorted(set(map(worker_of, collectors)))
    digest = hashlib.sha256()
    for file in *workers, *(each for worker in workers for each in libraries_of(worker)), *others:
        if not file.is_file():
            raise Refusal(f"there is no {file} after the build")
        for code in code_in(file):
            digest.update(code)
    return digest.hexdigest()
