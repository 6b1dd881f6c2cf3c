"""Traces for speed.py, in refgc's names. Each function gives one shape of program at a size."""
from typing import Callable, Iterator

Lines = Iterator[str]
Shape = Callable[[int], Lines]

# On refgc-faulty:fault=drop-barrier, the last of these loses an object.
LOSS = "new r5 plain 1\nmake-old r5\nnew r6 plain\nstore r5 0 r6 via store\ndrop r6\nminor"


def deep_list(size: int) -> Lines:
    yield "new r0 plain 1"
    for _ in range(size // 2):
        yield "new r1 plain 1\nstore r1 0 r0 via store\nnew r0 plain 1\nstore r0 0 r1 via store"
    yield "major"


def table(size: int, then: str = "") -> Lines:
    """Objects in r0, with `then` run on each while it is in r1."""
    yield f"new r0 plain {size}"
    for index in range(size):
        yield f"new r1 plain 1\nstore r0 {index} r1 via store\n" + then.format(index)
    yield "drop r1"


def churn(lines: int) -> Lines:
    yield "new r0 plain 97"
    for index in range(lines // 4):
        yield f"new r1 plain 2\nstore r0 {index % 97} r1 via store\nload r2 r0 {index * 31 % 97}"
        yield "drop r1" if index % 100 else "minor" if index % 10000 else "major"


def churn_then_loss(lines: int) -> Lines:
    yield from table(lines // 2)
    yield "major 3\n" + LOSS


def weak_loads(size: int) -> Lines:
    """A cache that is read while its entries are replaced."""
    yield f"new r2 weak {size}"
    yield from table(size, "store r2 {} r1 via weak-set")
    for index in range(size):
        yield f"load r3 r2 {index}\ndrop r3\nnew r1 plain\nstore r0 {index} r1 via store"


def weak_loads_from_a_list(size: int) -> Lines:
    """Of its far end while it grows, and of each node once it is garbage."""
    yield f"new r2 weak {size}\nnew r0 plain 1"
    for index in range(size):
        yield f"new r1 plain 1\nstore r1 0 r0 via store\nstore r2 {index} r1 via weak-set"
        yield "alias r0 r1\nload r3 r2 0\ndrop r3"
    yield "drop r0\ndrop r1"
    for index in range(size):
        yield f"load r3 r2 {index}"


def revivals(size: int) -> Lines:
    """Weak loads that bring garbage back, beside a live heap."""
    yield "new r2 weak 1"
    yield from table(size)
    for _ in range(size):
        yield "new r1 plain 1\nstore r1 0 r0 via store\nstore r2 0 r1 via weak-set\ndrop r1"
        yield "load r1 r2 0"


def ephemeron_chain(size: int) -> Lines:
    """Each value is the key of the one before, which is the worst order for a naive fixpoint."""
    yield f"new r0 plain {size}\nnew r1 plain"
    for index in range(size):
        yield "alias r2 r1\nnew r1 plain\nnew r3 ephemeron\npair r3 key r1 r2 via ephemeron-set"
        yield f"store r0 {index} r3 via store"
    yield "drop r2\nmajor 2"


def finalizers(size: int) -> Lines:
    yield from table(size, "reviving-finalizer r1")
    yield "drop r0\nsettle"
    yield from ["take-revived r1"] * size


def minors(size: int) -> Lines:
    yield from table(size)
    yield "major 3"
    yield from ["new r1 plain 1\nnew r2 plain\nstore r1 0 r2 via store\nminor"] * (size // 10)


def finalizers_in_minors(size: int) -> Lines:
    yield from table(size)
    yield "major 3"
    yield from ["new r1 plain\nfinalizer r1\ndrop r1\nminor\nrun-finalizers"] * (size // 10)


def for_lua(shape: Shape) -> Shape:
    return lambda size: (line.replace("plain", "table").replace("via store", "via lua_rawseti")
                         for line in shape(size))


def barriers_apart(size: int) -> Lines:
    yield f"new r0 plain {size}\nmake-old r0"
    for index in range(size):
        yield f"new r1 plain\nstore r0 {index} r1 via raw\nannounce r0 {index} r1"
    yield "minor"


def appends(size: int) -> Lines:
    yield "new r0 foreign"
    yield from ["new r1 plain\nappend r0 r1 via append"] * size
    yield "major"


def programs(count: int) -> Lines:
    yield from ["new r0 plain 1\nnew r1 plain\nstore r0 0 r1 via store\nreset"] * count
