"""`exactfg explain`."""

from typing import Any

import click

from exactfg.cli import options


@click.command("explain", short_help="Write a worked solution.")
@options.model_argument
@click.argument("questions", nargs=-1, required=True)
@click.option(
    "-o", "--output", metavar="FILE", help="A .tex, .md, .html or .pdf file. Without it, print LaTeX."
)
@options.method_options("max-sum", "enumeration", "loopy")
@options.rounds_option
@options.set_option
@click.option(
    "--vary", multiple=True, metavar="ENTRY", help="Derive the answer's slope in this entry. Repeatable."
)
@click.option("--title", metavar="TEXT", help="The heading of the document.")
@click.option(
    "--detail",
    type=click.Choice(["brief", "normal", "full"]),
    default="normal",
    show_default=True,
    help="brief substitutes no numbers, and full abridges far less.",
)
@click.option(
    "--notation", metavar="LETTER", help="For messages: mu, m, nu, your own LaTeX, or a pair such as q,r."
)
@click.option(
    "--name",
    "names",
    multiple=True,
    metavar="NAME=LATEX",
    help="LaTeX for a variable, factor or symbol. Repeatable.",
)
@click.option("--normalise", "--normalize", is_flag=True, help="Divide each message by its sum.")
@click.option("--fragment", is_flag=True, help=r"Leave out the preamble and title, to \input the file.")
@click.option("--worksheet", is_flag=True, help="Leave every result blank.")
@click.option("--figures/--no-figures", default=True, help="Whether to draw pictures.")
@click.option(
    "--check/--no-check", default=None, help="Check against enumeration. The default is to do so if quick."
)
def command(
    model: str,
    questions: tuple[str, ...],
    output: str | None,
    values: tuple[str, ...],
    names: tuple[str, ...],
    vary: tuple[str, ...],
    **keywords: Any,
) -> None:
    """Write one solution sheet for the QUESTIONS about MODEL.

    Each step shows its formula, the numbers substituted, and the result. Only a .pdf file needs TeX.

    \b
    exactfg explain voting "P(Voting | Favorite=Trump)" -o solution.tex
    """
    from exactfg.derivations import explain, write_up
    from exactfg.derivations.document import format_of

    if output is not None:
        format_of(output)
    pairs = [name.partition("=") for name in names]
    if not all(sign for _, sign, _ in pairs):
        raise click.BadParameter(r"write it as NAME=LATEX, such as 'Rain=R_1'.", param_hint="--name")
    latex = {name.strip(): text for name, _, text in pairs}
    opened = options.open_model(model, values)
    if vary:
        from exactfg.sensitivity import derivatives

        choices = [keywords.pop(key) for key in ("method", "order", "root", "rounds")]
        if len(questions) > 1 or any(choices[:3]):
            raise click.UsageError("--vary takes one question, and no --method, --order or --root.")
        document = explain(derivatives(opened, questions[0]), *vary, names=latex, **keywords)
    else:
        document = write_up(opened, *questions, names=latex, **keywords)
    if output is None:
        click.echo(document.latex(), nl=False)
    else:
        document.save(output)
