"""A document as one HTML page, which has no script and fetches nothing."""
import base64
from pathlib import Path
from typing import Sequence

import jinja2

from . import drawing
from .document import Block, Heading, spans


def data_url(picture: drawing.Picture) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(picture.svg.encode()).decode()


def render(title: str, blocks: Sequence[Block]) -> str:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent),
                                   autoescape=True, undefined=jinja2.StrictUndefined,
                                   trim_blocks=True, lstrip_blocks=True)
    templates.filters.update(spans=spans, data_url=data_url, draw_panel=drawing.draw_panel,
                             draw_key=drawing.draw_key, kind=lambda block: type(block).__name__)
    sections = [block for block in blocks if isinstance(block, Heading) and block.level == 2]
    return templates.get_template("page.html").render(title=title, blocks=blocks,
                                                      sections=sections)
