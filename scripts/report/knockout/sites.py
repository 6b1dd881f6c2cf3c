"""Finds calls in C or C++ that has not been preprocessed, and takes one out."""
import re
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Iterator, NamedTuple

TOKEN = re.compile(r"""
    (?P<blank>  [^\S\n]+ | \\\r?\n | /\*.*?\*/ | //(?:\\\r?\n|[^\n])* )
  | (?:u8|[uUL])?R"(?P<fence>[^\s()\\]*)\(.*?\)(?P=fence)"
  | "(?:\\\r\n|\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
  | \d(?:'?\w|\.)* | \w+ | -> | :: | \#\# | .
""", re.S | re.X)
OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
# Inside a function or a macro, a name that follows one of these is being declared.
TYPES = {"void", "int", "bool", "_Bool", "char", "long", "unsigned", "extern", "static", "inline"}
KEYWORDS = {"if", "while", "for", "switch", "return", "else", "do"}
# In the head of a function, these take brackets without being its name.
QUALIFIERS = {"__attribute__", "noexcept", "throw", "decltype", "requires"}


class Token(NamedTuple):
    text: str
    start: int
    end: int


class Site(NamedTuple):
    file: Path
    line: int
    function: str  # or macro
    call: str  # from a function's second call of that name on, with "#2", "#3", ...
    name: str
    start: int
    end: int
    arguments: tuple[str, ...]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def is_name(token: Token) -> bool:
    return token.text.isidentifier() and token.text not in KEYWORDS


def partner(tokens: list[Token], index: int) -> int | None:
    """The bracket that matches the one at this index, in whichever direction that lies."""
    own = tokens[index].text
    other = OPENERS.get(own) or next(key for key, value in OPENERS.items() if value == own)
    depth = 0
    for at in range(index, -1, -1) if own in OPENERS else range(index, len(tokens)):
        depth += (tokens[at].text == own) - (tokens[at].text == other)
        if depth == 0:
            return at
    return None


def function_in(head: list[Token]) -> str | None:
    """The function that an opening brace begins, given what stands before it."""
    name, index = None, 0
    while index < len(head):
        text, before = head[index].text, head[index - 1]
        if text == ":" and name:  # a constructor's initializers
            break
        if text == "(" and index:
            if is_name(before) and before.text not in QUALIFIERS:
                name = before.text
            elif before.text == ")" and is_name(head[index - 2]):  # as in `int (f) (void)`
                name = head[index - 2].text
            elif not name and not is_name(before):
                name = "operator" if any(token.text == "operator" for token in head) else "lambda"
            index = partner(head, index) or len(head)
        elif text in ("namespace", "class", "struct", "extern"):  # after a macro with no semicolon
            name = None
        index += 1
    return name


@dataclass
class Scopes:
    """Follows the braces of a file. Each branch of an #if starts from the same ones."""
    functions: list[str | None] = field(default_factory=lambda: [None])
    head: list[Token] = field(default_factory=list)
    at_conditions: list[list[str | None]] = field(default_factory=list)

    def read(self, token: Token) -> None:
        if token.text == "{":
            self.functions.append(self.functions[-1] or function_in(self.head))
        elif token.text == "}" and len(self.functions) > 1:
            self.functions.pop()
        self.head.append(token)
        if token.text in ("{", "}", ";"):
            self.head.clear()

    def obey(self, directive: str) -> None:
        if directive.startswith("if"):
            self.at_conditions.append(self.functions.copy())
        elif directive.startswith("el") and self.at_conditions:
            self.functions = self.at_conditions[-1].copy()
        elif directive == "endif" and self.at_conditions:
            self.at_conditions.pop()


def lines_of(source: str) -> Iterator[list[Token]]:
    line: list[Token] = []
    for match in TOKEN.finditer(source + "\n"):
        if match[0] == "\n":
            yield line
            line = []
        elif not match["blank"]:
            line.append(Token(match[0], *match.span()))


def stretches_of(source: str) -> Iterator[tuple[list[Token], list[str | None]]]:
    """Each macro's body and then the rest of the code, with the function that each token is in."""
    scopes = Scopes()
    code: list[Token] = []
    functions: list[str | None] = []
    for line in filter(None, lines_of(source.replace("\N{BYTE ORDER MARK}", " "))):
        if line[0].text != "#":
            for token in line:
                code.append(token)
                functions.append(scopes.functions[-1])
                scopes.read(token)
        elif len(line) > 3 and line[1].text == "define":
            has_parameters = line[3].text == "(" and line[3].start == line[2].end
            body = line[(partner(line, 3) or len(line)) + 1 if has_parameters else 3:]
            yield body, [line[2].text] * len(body)
        elif len(line) > 1:
            scopes.obey(line[1].text)
    yield code, functions


def start_of_callee(tokens: list[Token], index: int) -> int:
    """Goes back over the object or namespace, as in `heaps[0]->remembered().add`."""
    while index and tokens[index - 1].text in (".", "->", "::"):
        index -= 1
        ends = (">",) if tokens[index].text == "::" else (")", "]")
        if index and tokens[index - 1].text in ends:
            index = partner(tokens, index - 1) or 0
            while index and tokens[index - 1].text == "]":
                index = partner(tokens, index - 1) or 0
        if index and is_name(tokens[index - 1]):
            index -= 1
    return index


def arguments_in(tokens: list[Token]) -> tuple[str, ...]:
    """Each on one line, and without its comments."""
    arguments, depth, end = [""], 0, 0
    for token in tokens:
        depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
        if token.text == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += " " * (token.start != end) + token.text
        end = token.end
    return tuple(argument.strip() for argument in arguments if argument)


def call_at(tokens: list[Token], index: int) -> tuple[int, int, tuple[str, ...]] | None:
    """The range and the arguments of the call whose name is at this index, if it is one."""
    def text(at: int) -> str:
        return tokens[at].text if 0 <= at < len(tokens) else ""

    opening = (partner(tokens, index + 1) or index) + 1 if text(index + 1) == "<" else index + 1
    closing = partner(tokens, opening) if text(opening) == "(" else None
    first = start_of_callee(tokens, index)
    if closing is None or text(closing + 1) == "{" or text(first - 1) in (*TYPES, "##"):
        return None
    return tokens[first].start, tokens[closing].end, arguments_in(tokens[opening + 1:closing])


def find(file: Path, source: str, patterns: list[str]) -> list[Site]:
    sites = []
    seen: Counter[tuple[str, str]] = Counter()
    for tokens, functions in stretches_of(source):
        for index, (token, function) in enumerate(zip(tokens, functions)):
            is_wanted = is_name(token) and any(fnmatchcase(token.text, each) for each in patterns)
            if is_wanted and function and (call := call_at(tokens, index)):
                seen[function, token.text] += 1
                count = seen[function, token.text]
                sites.append(Site(file, source.count("\n", 0, token.start) + 1, function,
                                  token.text + f"#{count}" * (count > 1), token.text, *call))
    return sorted(sites, key=lambda site: site.start)


def replacements(site: Site, template: str | None) -> list[str]:
    """What may stand in for the call, best first. The later ones are for when it does not build."""
    if template is not None:
        return [re.sub(r"\$(\d+)", lambda number: site.arguments[int(number[1]) - 1], template)]
    effects = [each for each in site.arguments if re.search(r"\+\+|--|(?<![=!<>])=(?!=)", each)]
    choices = (site.arguments,
               (site.name, *site.arguments),  # -Werror, and a static function's only call
               effects)  # an argument of a macro may be a type or a field
    texts = ("(" + (", ".join(f"(void)({each})" for each in kept) or "(void)0") + ")"
             for kept in choices)
    return list(dict.fromkeys(texts))


def without(site: Site, source: str, replacement: str) -> str:
    """Lines keep their numbers, so that nothing changes where __LINE__ is used."""
    lines = "\\\n" * source.count("\n", site.start, site.end)
    return f"{source[:site.start]}{replacement}/* knocked out */{lines}{source[site.end:]}"
