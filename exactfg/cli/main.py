"""The `exactfg` command: its list of subcommands, and what they share in errors, notices and limits.

A subcommand is the function `command` in the module of its name. Such a module imports the rest of the
package inside that function, so that `--help` loads none of sympy, networkx and numpy.
"""

import gc
import warnings
from importlib import import_module
from typing import Any

import click

from exactfg import __version__, limits
from exactfg.cli.terminal import progress_bars
from exactfg.errors import ExactFGError, Notice

COMMANDS = ("query", "marginals", "explain", "verify", "check", "grade", "sensitivity", "draw", "convert")

BAD_INPUT = 2
INTERRUPTED = 130


def _raise_limits(context: click.Context, _option: click.Parameter, settings: tuple[str, ...]) -> None:
    pairs = [setting.partition("=") for setting in settings]
    context.with_resource(limits.budget(**{name.replace("-", "_"): value for name, _, value in pairs}))


_LIMIT = click.Option(
    ["--limit"],
    multiple=True,
    metavar="NAME=AMOUNT",
    expose_value=False,
    callback=_raise_limits,
    help="Change a limit: memory (as in memory=8GB), joint_states, table_cells, file_size, digits or terms.",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"exactfg.cli.{cmd_name}").command
        if _LIMIT not in command.params:
            command.params.append(_LIMIT)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # At its default of 700 objects, the cycle collector takes a fifth of the time to import sympy.
        gc.set_threshold(100_000)
        try:
            with warnings.catch_warnings(action="always", category=Notice), progress_bars():
                warnings.showwarning = lambda message, *_, **__: click.echo(f"notice: {message}", err=True)
                return super().invoke(ctx)
        except ExactFGError as error:
            click.echo(str(error), err=True)
            ctx.exit(BAD_INPUT)
        except MemoryError:
            click.echo("The machine ran out of memory. Ask about fewer variables at once.", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group("exactfg", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Exact inference in discrete factor graphs, with the working shown.

    MODEL is a model file, or the name of a bundled example such as voting.
    """
