"""Reads one results.json. What it returns has the types of `schema`, and no control characters."""
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, Callable, Literal, get_args, get_origin, get_type_hints, is_typeddict

from . import Refusal
from .migration import migrate
from .results import unexpected
from .schema import FORMAT, Columns, Run

# What XML cannot hold, a terminal would obey, or would turn the text around.
UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff"
                    "\u202a-\u202e\u2066-\u2069]")
LARGEST = 2 ** 64
MOST_MIB = 512  # reading takes several times a file's size in memory

Check = Callable[[Any], Any]


class Mismatch(Exception):
    place = ""


def clean(text: str) -> str:
    return text if text.isprintable() else UNSAFE.sub("\ufffd", text)


def check_scalar(types: tuple[type, ...]) -> Check:
    wanted = " or ".join({str: "text", bool: "true or false", int: "a whole number",
                          float: "a number"}[kind] for kind in types)
    types += (int,) if float in types else ()

    def check(value: Any) -> Any:
        if type(value) not in types:
            raise Mismatch(f"should be {wanted}")
        if type(value) is str:
            return clean(value)
        if not -LARGEST <= value <= LARGEST:  # NaN too
            raise Mismatch("is out of range")
        return value
    return check


def check_choice(choices: tuple[str, ...]) -> Check:
    def check(value: Any) -> Any:
        if value not in choices:
            raise Mismatch(f"should be one of {', '.join(choices)}")
        return value
    return check


def check_list(check_item: Check) -> Check:
    def check(value: Any) -> Any:
        if type(value) is not list:
            raise Mismatch("should be an array")
        for index, item in enumerate(value):
            try:
                value[index] = check_item(item)
            except Mismatch as mismatch:
                mismatch.place = f"[{index}]{mismatch.place}"
                raise
        return value
    return check


def check_object(check_for: Callable[[str], Check | None], required: frozenset[str]) -> Check:
    def check(value: Any) -> Any:
        if type(value) is not dict:
            raise Mismatch("should be an object")
        if not value.keys() >= required:
            raise Mismatch(f"has no '{min(required - value.keys())}'")
        for key, item in value.items():
            try:
                if check_item := check_for(key):
                    value[key] = check_item(item)
            except Mismatch as mismatch:
                mismatch.place = f".{key}{mismatch.place}"
                raise
        return value
    return check


def check_mapping(check_item: Check, is_table: bool) -> Check:
    check_items = check_object(lambda _: check_item, frozenset())

    def check(value: Any) -> Any:
        check_items(value)
        if is_table and len(set(map(len, value.values()))) > 1:
            raise Mismatch("has columns of different lengths")
        if not "".join(value).isprintable():
            raise Mismatch("has a key with a control character")
        return value
    return check


@lru_cache(maxsize=None)
def checker(kind: Any) -> Check:
    origin, arguments = get_origin(kind), get_args(kind)
    if is_typeddict(kind):
        fields = {key: checker(hint) for key, hint in get_type_hints(kind).items()}
        return check_object(fields.get, kind.__required_keys__)
    if origin is list:
        return check_list(checker(arguments[0]))
    if origin is dict:
        return check_mapping(checker(arguments[1]), kind == Columns)
    if origin is Literal:
        return check_choice(arguments)
    return check_scalar(arguments or (kind,))


def parse(path: Path) -> Any:
    if path.stat().st_size > MOST_MIB << 20:
        raise Mismatch(f"is larger than the limit of {MOST_MIB} MiB")
    try:
        text = path.read_text(encoding="utf-8-sig")
        return json.loads(text)
    except json.JSONDecodeError as error:
        if not text.strip():
            raise Mismatch("is empty")
        # A cut inside a number or a word leaves a few letters after the place of the error.
        if text.lstrip().startswith("{") and (
                error.msg.startswith("Unterminated")
                or re.fullmatch(r"[\w.+-]*", text[error.pos:].strip())):
            raise Mismatch("is truncated: the JSON ends early")
        raise Mismatch(f"is not JSON: {error.msg}, at line {error.lineno}")
    except UnicodeDecodeError as error:
        raise Mismatch("is truncated" if "end of data" in error.reason else "is not UTF-8 text")
    except (RecursionError, ValueError):
        raise Mismatch("is not a sweepcheck results file: it is nested too deeply or too large")


def check_origin(run: Any) -> None:
    is_ours = type(run) is dict and run.get("tool", "sweepcheck") == "sweepcheck"
    version = run.get("format") if is_ours else None
    if type(version) is int and version > FORMAT:
        raise Mismatch(f"has format {version}, from a newer sweepcheck; "
                       f"this one reads format {FORMAT}")
    if version != FORMAT \
            or not run.keys() & {"cases", "searches", "benchmarks", "experiments", "audits",
                                 "error"}:
        raise Mismatch("is not a sweepcheck results file")


def results_file(given: Path) -> Path:
    return given if given.is_file() else given / "results.json"


def reconcile(run: Run) -> Run:
    """Where keys disagree, the worse one holds."""
    has_ended = "exit_status" in run or bool(run.get("sources"))
    run["complete"] = run.get("complete", True) and has_ended and "error" not in run
    for case in filter(unexpected, run.get("cases", [])):
        case["outcome"] = "fail"
    for audit in run.get("audits", []):
        for finding in (*audit["findings"], *audit.get("suspicions", [])):
            finding.setdefault("signature", finding["message"])
    return run


def load(path: Path) -> Run:
    try:
        run = parse(path)
        check_origin(run)
        return reconcile(migrate(checker(Run)(run)))
    except Mismatch as mismatch:
        raise Refusal(f"{path}: {mismatch.place[1:] or 'the file'} {mismatch}")
