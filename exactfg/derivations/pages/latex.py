"""A document as LaTeX, in plain environments that are easy to edit."""

import re
from collections.abc import Iterator, Sequence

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
from exactfg.derivations.pages.formulas import Tex, flat, pieces
from exactfg.derivations.pages.layout import INDENT, Display, Fitted, Row, fit, scales
from exactfg.drawing import tex
from exactfg.drawing.names import latex_text, spell_out, unsettable
from exactfg.errors import excerpt

PAGE, FRAGMENT = 46.0, 32.5
"""The width of the text in ems: on our own page, and in the narrowest of LaTeX's standard article pages."""

_OPENING = rf"""\documentclass[a4paper,fleqn]{{article}}
\usepackage[textwidth={PAGE * 10:.0f}pt,vmargin=22mm]{{geometry}}
\usepackage{{booktabs}}
{tex.PREAMBLE}\setlength{{\mathindent}}{{{INDENT}em}}
\begin{{document}}
"""
_SETTINGS = r"""\raggedright\allowdisplaybreaks
\setlength{\parskip}{0.6ex plus 0.3ex}
\setlength{\abovedisplayskip}{0.7ex plus 0.3ex}\setlength{\abovedisplayshortskip}{\abovedisplayskip}
\setlength{\belowdisplayskip}{0.9ex plus 0.3ex}\setlength{\belowdisplayshortskip}{\belowdisplayskip}
\renewcommand{\arraystretch}{1.15}"""


def latex(title: str, blocks: Sequence[Block], fragment: bool) -> str:
    r"""A whole document, or a fragment to `\input`, whose settings end with it."""
    room = FRAGMENT if fragment else PAGE
    fitted = list(fit(blocks, room))
    parts = [_SETTINGS, "\n\n"]
    if not fragment:
        parts.append(f"{{\\LARGE\\bfseries {_words(title)}\\par}}\\medskip\n\n")
    for block, following in zip(fitted, [*fitted[1:], None], strict=True):
        parts += [_block(block, room), _between(block, following)]
    body = spell_out("".join(parts))
    if foreign := unsettable(body):
        body = f"% pdflatex cannot set {excerpt(foreign, 20)}. Use xelatex or lualatex.\n{body}"
    if fragment:
        return f"% Needs \\usepackage{{{','.join(tex.PACKAGES)},booktabs}}.\n\\begingroup\n{body}\\par\\endgroup\n"
    return f"{_OPENING}{body}\\end{{document}}\n"


def _between(block: Fitted, following: Fitted | None) -> str:
    """A display stays in the paragraph that introduces it, and a table on the same page."""
    if isinstance(following, Display) and not following.boxed and isinstance(block, Paragraph | Step):
        return "\n"
    if isinstance(following, Tables) and not following.centred:
        return "\n\\nopagebreak\n\n" if isinstance(block, Display) else "\\par\\nopagebreak\n\n"
    return "\\par\\nopagebreak\n\n" if isinstance(following, Display) and following.boxed else "\n\n"


def _block(block: Fitted, room: float) -> str:
    match block:
        case Heading(level, text):
            return f"\\{'sub' * (level - 1)}section*{{\\boldmath {_text(text)}}}".replace(
                r"\boldmath ", r"\boldmath " * any(isinstance(part, Math) for part in text.parts)
            )
        case Paragraph(text, lead, small):
            body = f"\\textbf{{{_words(lead)}}} " * bool(lead) + _text(text)
            return f"{{\\small {body}\\par}}" if small else body
        case Step(number, text):
            return f"\\hangindent={INDENT}em\\makebox[{INDENT}em][l]{{\\textbf{{{_words(number)}}}}}{_text(text)}"
        case Display(rows, boxed):
            if boxed:
                box = f"\\boxed{{\\begin{{aligned}}\n{_lines(rows, True)}\n\\end{{aligned}}}}"
                return f"\\smallskip{{\\setlength{{\\fboxsep}}{{0.6em}}\\hspace*{{{INDENT}em}}${box}$\\par}}\\smallskip"
            return f"\\begin{{align*}}\n{_lines(rows, False)}\n\\end{{align*}}"
        case Tables(tables, centred):
            return _abreast(list(map(_table, tables)), centred)
        case Figure(pictures, caption):
            drawn = [
                f"\\begin{{tabular}}{{@{{}}c@{{}}}}\n{picture.tikz(scale)}\\end{{tabular}}"
                for picture, scale in zip(pictures, scales(block, room), strict=True)
            ]
            below = f"\\par\\nopagebreak\n{{\\small {_text(caption)}\\par}}" * bool(caption.parts)
            return _abreast(drawn, True, below)


def _abreast(boxes: list[str], centred: bool, below: str = "") -> str:
    placing = r"\medskip\centering" if centred else rf"\vspace{{-\parskip}}\leftskip={INDENT}em"
    row = "\\hspace{2em}%\n".join(boxes)
    return f"{{{placing}\\lineskip=2ex\n{row}{below}\\par}}\\medskip"


def _lines(rows: Sequence[Row], boxed: bool) -> str:
    lines = []
    for at, row in enumerate(rows):
        line = f"  {flat(row.left)} &{flat(row.right)}"
        if at < len(rows) - 1:
            held = not boxed and (
                at == 0 or at == len(rows) - 2 or (len(rows) < 9 and not rows[at + 1].starts)
            )
            line += r" \\" + "*" * held + "[1.5ex]" * (r"\underline" in flat(rows[at + 1].right))
        # A bracket after \\ would be read as a length.
        lines.append(re.sub(r"^  \[", "  {}[", line))
    return "\n".join(lines)


def _table(table: Table) -> str:
    columns = table.align.replace("=", "@{}l")
    lines = [f"\\begin{{tabular}}[t]{{{columns}}}"]
    if table.caption:
        lines.append(f"\\multicolumn{{{len(table.head)}}}{{c}}{{${flat(table.caption)}$}} \\\\")
    lines += [r"\toprule", _cells(table.head), r"\midrule", *map(_cells, table.rows), r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}"])


def _cells(row: Sequence[Tex]) -> str:
    cells = " & ".join(f"${source}$" if (source := flat(cell)) else "" for cell in row)
    if r"\underline" in cells:
        return rf"\rule{{0pt}}{{3.8ex}}{cells} \\"
    return rf"{cells} \\" + "[0.5ex]" * (r"\frac" in cells)


def _text(text: Text) -> str:
    return "".join(_inline(part.tex) if isinstance(part, Math) else _words(part) for part in text.parts)


def _inline(formula: Tex) -> str:
    return "$" + r"\allowbreak ".join(map(flat, pieces(formula, 16))) + "$"


def _words(text: str) -> str:
    """Text in which even a very long word can break."""
    return r"\allowbreak{}".join(map(latex_text, _chunks(text)))


def _chunks(text: str) -> Iterator[str]:
    start = 0
    for long in re.finditer(r"\S{16}(?=\S{8})", text):
        yield text[start : long.end()]
        start = long.end()
    yield text[start:]
