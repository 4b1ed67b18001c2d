"""A document as one HTML page, with MathML and SVG in it. It has no script, and loads nothing."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import tostring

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
from exactfg.derivations.pages.formulas import BLANK, LONG_BLANK, Tex, flat, pieces
from exactfg.derivations.pages.layout import Display, Fitted, fit
from exactfg.drawing.names import printable

_WIDTH = 47

_STYLE = """
.exactfg { max-width: 50em; margin: auto; line-height: 1.5;
  font-family: "Latin Modern Roman", "CMU Serif", Cambria, Georgia, serif; }
.exactfg math { font-family: "Latin Modern Math", "Cambria Math", "STIX Two Math", math; }
.exactfg [mathvariant="bold"] { font-weight: bold; }
.exactfg p { margin: 0.5em 0; }
.exactfg .step { padding-left: 2.2em; }
.exactfg .step > b { display: inline-block; width: 2.2em; margin-left: -2.2em; }
.exactfg .small, .exactfg figcaption { font-size: 0.9em; }
.exactfg .display { display: grid; grid-template-columns: auto auto; gap: 0.4em 0; align-items: baseline;
  width: fit-content; max-width: calc(100% - 4em); margin: 0.5em 0 0.7em 2.2em; padding: 0.2em 0;
  overflow: auto hidden; white-space: nowrap; }
.exactfg .display > :nth-child(odd) { text-align: right; }
.exactfg .boxed { border: 1px solid; padding: 0.7em; row-gap: 0.8em; }
.exactfg .tables { display: flex; flex-wrap: wrap; gap: 1em 2em; align-items: start; margin: 0.8em 0 0.8em 2.2em;
  overflow-x: auto; }
.exactfg .centred { justify-content: center; margin-left: 0; }
.exactfg table { border-collapse: collapse; border-block: 1.5px solid; margin: 0; white-space: nowrap; }
.exactfg th { border-bottom: 1px solid; font-weight: normal; }
.exactfg th, .exactfg td { padding: 0.15em 0.6em; text-align: left; }
.exactfg .r { text-align: right; } .exactfg .c { text-align: center; } .exactfg .on { padding-left: 0; }
.exactfg figure { margin: 1em 0; text-align: center; }
.exactfg svg { max-width: 100%; height: auto; margin: 0.3em 0.8em; vertical-align: middle; }
.exactfg .blank { border-bottom: 1px solid; }
@media print { .exactfg figure, .exactfg table, .exactfg .boxed { break-inside: avoid; } }
"""


def html(title: str, blocks: Sequence[Block], fragment: bool) -> str:
    """A whole page, or a fragment with its own style to put inside another."""
    heading = escape(printable(title))
    parts = [f"<h1>{heading}</h1>"] * (not fragment) + [_block(block) for block in fit(blocks, _WIDTH)]
    style, body = (
        f"<style>{_STYLE}</style>\n",
        '<article class="exactfg">\n' + "\n".join(parts) + "\n</article>\n",
    )
    if fragment:
        return style + body
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{heading}</title>\n{style}</head>\n<body style="margin: 2em 1em">\n{body}</body>\n</html>\n'
    )


def _block(block: Fitted) -> str:
    match block:
        case Heading(level, text):
            return f"<h{level + 1}>{_text(text)}</h{level + 1}>"
        case Paragraph(text, lead, small):
            opening = '<p class="small">' if small else "<p>"
            return opening + f"<b>{escape(printable(lead))}</b> " * bool(lead) + f"{_text(text)}</p>"
        case Step(number, text):
            return f'<p class="step"><b>{escape(number)}</b>{_text(text)}</p>'
        case Display(rows, boxed):
            cells = "\n".join(
                f"<div>{_math(row.left, True)}</div><div>{_math(('{}', row.right), True)}</div>"
                for row in rows
            )
            return f'<div class="display{" boxed" * boxed}">\n{cells}\n</div>'
        case Tables(tables, centred):
            return f'<div class="tables{" centred" * centred}">\n{"".join(map(_table, tables))}</div>'
        case Figure(pictures, caption):
            below = f"<figcaption>{_text(caption)}</figcaption>" * bool(caption.parts)
            return f"<figure>\n{''.join(picture.svg() for picture in pictures)}{below}</figure>"


def _table(table: Table) -> str:
    classes = [{"l": "", "=": ' class="on"'}.get(side, f' class="{side}"') for side in table.align]

    def row(tag: str, cells: Sequence[Tex]) -> str:
        both = zip(classes, cells, strict=True)
        return "<tr>" + "".join(f"<{tag}{kind}>{_math(cell)}</{tag}>" for kind, cell in both) + "</tr>\n"

    parts = [f"<caption>{_math(table.caption)}</caption>\n"] * bool(table.caption)
    if table.over:
        spanner = f'<th class="c" colspan="{len(table.head) - table.keys}">{_math(table.over)}</th>'
        parts.append(f"<tr>{'<td></td>' * table.keys}{spanner}</tr>\n")
    parts += [row("th", table.head), *(row("td", each) for each in table.rows)]
    return f"<table>{''.join(parts)}</table>\n"


def _text(text: Text) -> str:
    return "".join(
        "<wbr>".join(_math(("{}" * bool(at), piece)) for at, piece in enumerate(pieces(part.tex, 16)))
        if isinstance(part, Math)
        else escape(printable(part))
        for part in text.parts
    )


def _math(tex: Tex, display: bool = False) -> str:
    source = flat(tex)
    return _mathml(source, display) if source.strip() else ""


@lru_cache(maxsize=4096)
def _mathml(source: str, display: bool) -> str:
    from latex2mathml.converter import convert_to_element

    for blank, size in ((BLANK, 7), (LONG_BLANK, 16)):
        source = source.replace(blank, rf"\hspace{{{size}em}}")
    math = convert_to_element(source)
    math.attrib = {"displaystyle": "true"} if display else {}
    for element in math.iter():
        # latex2mathml leaves character references in the text, and the serialiser would escape them.
        element.text = element.text and unescape(element.text)
        if element.tag == "mtext":
            # A browser takes text for spacing, and would set no room around a sign between two words.
            element.tag, element.attrib = "mi", {"mathvariant": "normal"}
        elif element.tag == "mspace" and element.get("width") in ("7em", "16em"):
            element.attrib |= {"class": "blank", "height": "1.4em"}
        elif (
            element.tag == "mo"
            and element.text in ("(", ")", "{", "}", "[", "]")
            and not element.get("minsize")
        ):
            element.set("stretchy", "false")
        elif (
            element.tag == "msub"
            and display
            and element[0].text in ("&#x02211;", "&#x0220F;", "max", "arg max")
        ):
            element.tag = "munder"
    return tostring(math, encoding="unicode", short_empty_elements=False)
