"""From LaTeX source to PDF, through the TeX that the user has installed."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from exactfg.drawing.names import spell_out, unsettable
from exactfg.errors import ExactFGError, excerpt

PACKAGES = ("amsmath", "amssymb", "tikz")
"""What names and pictures need. They use no TikZ library."""

PREAMBLE = rf"""\usepackage{{{",".join(PACKAGES)},iftex}}
\ifPDFTeX\else
  \usepackage{{fontspec}} % For another script, add \setmainfont{{a font that has it}}.
\fi
\tracinglostchars=3 % A character that the font lacks is an error, not a gap.
"""

_ENGINES = {
    "pdflatex": ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"],
    "tectonic": ["--untrusted", "--keep-logs"],
}
_SETTINGS = {
    "openin_any": "p",
    "openout_any": "p",
    "max_print_line": "1000",
    "SOURCE_DATE_EPOCH": "0",
}
_MOST_PASSES = 3


def compile_pdf(source: str, seconds: float = 120) -> bytes:
    """The PDF of a whole LaTeX document. The same source gives the same bytes."""
    return typeset(source, seconds)[0]


def typeset(source: str, seconds: float = 120) -> tuple[bytes, str]:
    """The PDF and TeX's log. TeX runs in a folder of its own, with no shell, for at most `seconds` a pass."""
    if foreign := unsettable(source):
        raise ExactFGError(
            f"pdflatex cannot set {excerpt(foreign, 20)}. xelatex and lualatex can: save a .tex file, and add "
            r"\setmainfont with a font that has these characters. HTML and SVG need no such step."
        )
    engine = next(filter(shutil.which, _ENGINES), None)
    if engine is None:
        raise ExactFGError(
            "A PDF needs pdflatex or tectonic, and neither is on the PATH. Install TeX Live, MiKTeX or "
            "tectonic, or save a .tex file and compile it elsewhere. HTML and SVG need no TeX."
        )
    with tempfile.TemporaryDirectory(prefix="exactfg-") as folder:
        tex = Path(folder, "document.tex")
        # The identifier of a PDF is otherwise made from the folder's random name.
        opening = r"\ifdefined\pdftrailerid\pdftrailerid{}\fi "
        tex.write_text(opening + spell_out(source), encoding="utf-8")
        for _ in range(_MOST_PASSES):
            log = _run(engine, tex, seconds)
            if engine == "tectonic" or not re.search(r"Rerun (to get|LaTeX)", log):
                break
        if not tex.with_suffix(".pdf").exists():
            raise ExactFGError(f"{engine} made no pages: the document is empty.")
        return tex.with_suffix(".pdf").read_bytes(), log


def _run(engine: str, tex: Path, seconds: float) -> str:
    try:
        done = subprocess.run(
            [engine, *_ENGINES[engine], tex.name],
            cwd=tex.parent,
            env=os.environ | _SETTINGS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise ExactFGError(
            f"{engine} took more than {seconds:g} s and was stopped. Save a .tex file and compile it yourself."
        ) from None
    except OSError as error:
        raise ExactFGError(f"Cannot run {engine}: {error.strerror}. Check its installation.") from None
    file = tex.with_suffix(".log")
    log = (file.read_bytes() if file.exists() else done.stdout + done.stderr).decode(errors="replace")
    if done.returncode:
        raise ExactFGError(f"{engine} failed: {_complaint(log)}")
    return log


def _complaint(log: str) -> str:
    if missing := re.search(r"File `(.+?)' not found", log):
        return (
            f"it lacks {missing[1]}. Install that package. On Debian and Ubuntu, all that is needed is in "
            "texlive-latex-recommended and texlive-pictures."
        )
    lines = re.findall(r"^(?:! |l\.\d+ |error: ).*", log, re.MULTILINE)[:2] or log.splitlines()[-2:]
    fault = " ".join(line.removeprefix("! ")[:200].strip() for line in lines)
    return f"{fault}\nCheck any LaTeX names that you gave, or save a .tex file to see the whole source."
