"""A document as GitHub-flavoured Markdown."""
import html
import re
from dataclasses import dataclass
from typing import Callable, Sequence

from .document import (Block, Facts, Figure, Fold, Heading, Listing, Paragraph, Span, Table, Text,
                       count, plain, spans)
from .drawing import draw_figure

# GitHub drops a step summary of over 1 MiB.
MOST_BYTES = 1_000_000

# An underscore inside a word starts nothing; "://" and "www." would start a link.
MARKUP = re.compile(r"[\\`*\[\]<>|~&$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=#]")


def escape(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", re.sub(r"[^\S\xa0]+", " ", text))


def fence(text: str, shortest: int) -> str:
    return "`" * max([shortest] + [len(run) + 1 for run in re.findall("`+", text)])


def inline(span: Span) -> str:
    # Whether a bar inside backticks needs escaping depends on the viewer and the block.
    if span.style == "code" and span.text and not re.search(r"[`|\n]", span.text):
        text = f"`{span.text}`"
    elif span.style in ("strong", "fail", "bound") and span.text.strip():
        text = f"**{escape(span.text.strip())}**"
    else:
        text = escape(span.text)
    if span.style in ("pass", "fail", "bound", "known", "known-bound", "inconclusive"):
        text = text.replace(" ", "\N{NO-BREAK SPACE}")
    return f"[{text}](#{span.link})" if span.link else text


def line(text: Text) -> str:
    return "".join(map(inline, spans(text)))


def table(block: Table) -> str:
    rules = [{"c": ":-:", "r": "--:"}.get(block.aligned(column), "---")
             for column in range(len(block.header))]
    header, *rows = ([line(cell) for cell in row] for row in (block.header, *block.rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rules, *rows))


def summary(text: Text) -> str:
    """Markdown is not read inside the tag."""
    return f"<summary>{html.escape(' '.join(plain(text).split()), quote=False)}</summary>"


class Plots:
    """The SVG of each figure, by the address that a page gives it."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}

    def save(self, figure: Figure) -> str:
        name = f"plots/{figure.name}.svg"
        if name in self.files:
            name = f"plots/{figure.name}-{len(self.files)}.svg"
        self.files[name] = draw_figure(figure).svg
        return name


@dataclass
class Writer:
    save_figure: Callable[[Figure], str] | None  # returns the address; None leaves figures out

    def block(self, block: Block) -> str:
        match block:
            case Heading():
                return f"{'#' * block.level} {escape(block.text)}"
            case Paragraph():
                return ("> " if block.is_warning else "") + line(block.text)
            case Table():
                return table(block)
            case Facts(is_verbatim=True):
                return self.block(Listing(block.in_columns)) if block.rows else ""
            case Facts():
                return "\n".join(f"- {escape(label)}: {line(text)}" for label, text in block.rows)
            case Listing():
                return "{0}\n{1}\n{0}".format(fence(block.text, 3), block.text)
            case Figure():
                return self.figure(block)
            case Fold():
                return self.fold(block)

    def figure(self, block: Figure) -> str:
        if not self.save_figure:
            return ""
        return f"![{block.name}]({self.save_figure(block)})\n\n{escape(block.caption)}"

    def fold(self, block: Fold) -> str:
        anchor = f'<a id="{block.anchor}"></a>\n' if block.anchor else ""
        inside = "\n\n".join(filter(None, map(self.block, block.blocks)))
        return (f"<details{' open' * block.is_open}>{summary(block.summary)}\n{anchor}\n"
                f"{inside}\n\n</details>")


def fit(parts: list[str], blocks: Sequence[Block]) -> list[str]:
    """Drops the last folds until the rest fits, and then if need be the last of anything."""
    excess, dropped = sum(len(part.encode()) + 2 for part in parts) - MOST_BYTES, 0
    for index in sorted(range(len(parts)), key=lambda i: (not isinstance(blocks[i], Fold), -i)):
        if excess <= 0:
            break
        excess -= len(parts[index].encode())
        parts[index] = ""
        dropped += 1
    if dropped:
        parts.insert(0, f"> {count(dropped, 'part')} left out to stay under 1 MiB. "
                        "The HTML report is whole.")
    return parts


def render(title: str, blocks: Sequence[Block],
           save_figure: Callable[[Figure], str] | None) -> str:
    parts = fit([Writer(save_figure).block(block) for block in blocks], blocks)
    return "\n\n".join(filter(None, [f"# {escape(title)}", *parts])) + "\n"
