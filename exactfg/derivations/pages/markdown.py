"""A document as Markdown with math between dollar signs. Pictures are held inside the file."""

import base64
import re
from collections.abc import Sequence

from exactfg.derivations.pages.blocks import (
    Block,
    Figure,
    Heading,
    Math,
    Paragraph,
    Step,
    Table,
    Tables,
    Text,
)
from exactfg.derivations.pages.formulas import Tex, flat
from exactfg.derivations.pages.layout import Display, Fitted, fit
from exactfg.drawing.names import printable

_WIDTH = 44


def markdown(title: str, blocks: Sequence[Block], fragment: bool) -> str:
    """The text, and after it the pictures that it refers to. A fragment has no title."""
    images: list[str] = []
    parts = [f"# {_escaped(title)}"] * (not fragment)
    parts += [_block(block, images) for block in fit(blocks, _WIDTH)]
    return "\n\n".join(parts + images) + "\n"


def _block(block: Fitted, images: list[str]) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * (level + 1)} {_text(text)}"
        case Paragraph(text, lead) | Step(lead, text):
            return f"**{_escaped(lead.strip())}** " * bool(lead.strip()) + _text(text)
        case Display(rows, boxed):
            lines = " \\\\\n".join(f"{{{flat(row.left)}}} &{flat(row.right)}" for row in rows)
            aligned = f"\\begin{{aligned}}\n{lines}\n\\end{{aligned}}"
            return f"$$\n\\boxed{{{aligned}}}\n$$" if boxed else f"$$\n{aligned}\n$$"
        case Tables(tables):
            return "\n\n".join(map(_table, tables))
        case Figure(pictures, caption):
            links = []
            for picture in pictures:
                name, data = f"figure-{len(images) + 1}", base64.b64encode(picture.svg().encode()).decode()
                images.append(f"[{name}]: data:image/svg+xml;base64,{data}")
                links.append(f"![{_escaped(picture.title)}][{name}]")
            return "\n\n".join(filter(None, [" ".join(links), _text(caption)]))


def _table(table: Table) -> str:
    def row(cells: Sequence[Tex]) -> str:
        return "| " + " | ".join(map(_math, cells)) + " |"

    rule = "|" + "".join({"r": "--:|", "c": ":-:|"}.get(side, ":--|") for side in table.align)
    head = [
        (table.over, " = ", cell) if table.over and at >= table.keys else cell
        for at, cell in enumerate(table.head)
    ]
    caption = [_math(table.caption), ""] if table.caption else []
    return "\n".join([*caption, row(head), rule, *map(row, table.rows)])


def _math(tex: Tex) -> str:
    # A formula must not start or end with a space.
    source = flat(tex).replace(r"\ ", r"\;").strip()
    return f"${source}$" if source else ""


def _text(text: Text) -> str:
    return "".join(_math(part.tex) if isinstance(part, Math) else _escaped(part) for part in text.parts)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#$|~]", r"\\\g<0>", printable(text))
