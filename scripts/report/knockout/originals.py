"""Changes a file of the user's for a while.

The original is never written to. It is renamed to FILE.before-knockout-DIGEST, where DIGEST is that
of the text that took its place. So whenever this process dies, the next one can tell its own change
from an edit of the user's."""
import contextlib
import fcntl
import hashlib
import os
import re
import shutil
import signal
import sys
from pathlib import Path
from typing import Iterable, Iterator

from .. import Refusal

ASIDE = re.compile(r"(.+)\.before-knockout-([0-9a-f]{12})")
DRAFT = ".sweepcheck-knockout-draft"


def read(file: Path) -> str:
    return file.read_bytes().decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def digest(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()[:12]


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def restore(folder: Path) -> list[Path]:
    restored = []
    with uninterrupted():
        for aside in sorted(folder.iterdir()):
            if aside.name == DRAFT:
                aside.unlink()
            elif match := ASIDE.fullmatch(aside.name):
                file = folder / match[1]
                if file.exists() and digest(read(file)) != match[2] and read(file) != read(aside):
                    raise Refusal(f"{file} was changed while a call was knocked out of it, and "
                                  f"its original is {aside}; merge the two and delete the second")
                aside.touch()  # so that the next build sees it
                aside.replace(file)
                restored.append(file)
    return restored


def claim(files: Iterable[Path]) -> None:
    """Keeps other runs out of these files' folders, and undoes what a killed one left there."""
    for folder in sorted({file.resolve().parent for file in files}):
        try:
            fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal(f"another knockout is at work in {folder}")
        for file in restore(folder):
            print(f"sweepcheck: restored {file}, which an earlier knockout left changed",
                  file=sys.stderr)


@contextlib.contextmanager
def changed(given: Path, original: str, text: str) -> Iterator[None]:
    file = given.resolve()
    if read(file) != original:
        raise Refusal(f"{given} has changed since the start; does the build write it?")
    draft = file.with_name(DRAFT)
    try:
        with uninterrupted():
            with draft.open("wb") as output:
                output.write(encode(text))
                output.flush()
                os.fsync(output.fileno())
            shutil.copymode(file, draft)
            file.rename(f"{file}.before-knockout-{digest(text)}")
            draft.rename(file)
        yield
    finally:
        restore(file.parent)
