"""`exactfg convert`."""

import os

import click

from exactfg.cli.options import model_argument, open_model, set_option


@click.command("convert")
@model_argument
@click.argument("out")
@set_option
@click.option("--force", is_flag=True, help="Replace OUT even if it holds something else.")
def command(model: str, out: str, values: tuple[str, ...], force: bool) -> None:
    """Write a model in another format.

    The extension of OUT picks the format: .yaml, .json, .bif, .xml, .net, .xdsl, .uai or .fg, with .gz
    after it to compress. Only .yaml and .json hold everything, and a notice says what another leaves out.
    """
    from exactfg import files
    from exactfg.errors import ExactFGError
    from exactfg.formats.opening import content

    data = content(open_model(model, values), out)
    # A file that was typed or drawn holds comments and a layout, which no conversion brings back.
    if not force and os.path.isfile(out) and files.read_bytes(out) not in (b"", data):
        raise ExactFGError("The file holds something else. Give another name, or add --force.").at(out)
    files.write(out, data)
