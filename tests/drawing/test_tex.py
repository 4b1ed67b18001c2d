import sys

import pytest

import exactfg as fg
from exactfg.drawing import tex
from tests import needs


def document(body, preamble=""):
    return rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}"


def test_the_same_source_gives_the_same_pdf_with_no_shell():
    needs.program("pdflatex")
    source = document(r"x\typeout{shell \the\pdfshellescape}")
    pdf, log = tex.typeset(source)
    assert (pdf[:4], "shell 0" in log) == (b"%PDF", True)
    assert tex.compile_pdf(source) == pdf


def test_references_are_resolved():
    needs.program("pdflatex")
    assert "undefined" not in tex.typeset(document(r"\ref{a}\section{A}\label{a}"))[1]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (document(r"\nonsense"), r"Undefined control sequence.*\\nonsense"),
        (document("x", r"\usepackage{absent}"), "it lacks absent.sty"),
        (document(""), "no pages"),
    ],
)
def test_a_failure_says_what_went_wrong(source, message):
    needs.program("pdflatex")
    with pytest.raises(fg.ExactFGError, match=message):
        tex.compile_pdf(source)


def test_an_endless_run_is_stopped():
    needs.program("pdflatex")
    with pytest.raises(fg.ExactFGError, match=r"more than 0\.1 s"):
        tex.compile_pdf(document(r"\def\a{\a}\a"), seconds=0.1)


def test_without_tex_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(fg.ExactFGError, match="needs pdflatex or tectonic"):
        tex.compile_pdf(document("x"))


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_tectonic_runs_untrusted_when_there_is_no_pdflatex(monkeypatch, tmp_path):
    (tmp_path / "tectonic").write_text('#!/bin/sh\necho "$@" > document.pdf\n')
    (tmp_path / "tectonic").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert tex.compile_pdf(document("x")).split() == [b"--untrusted", b"--keep-logs", b"document.tex"]
