"""Loading and saving by extension. A format's module is imported only when that format is used."""

from importlib import import_module
from pathlib import Path
from typing import Any

from exactfg import files
from exactfg.errors import ExactFGError, ParseError, UnknownName, listing

EXAMPLES = Path(__file__).with_name("examples")

_MODULES = {
    ".yaml": "model_file",
    ".yml": "model_file",
    ".json": "model_file",
    ".bif": "bif",
}


def load(path: files.PathLike) -> Any:
    """The model in a file. The extension picks the format, and may have `.gz` after it."""
    try:
        return import_module(f"exactfg.formats.{_MODULES[_extension(path)]}").read(path)
    except ExactFGError as error:
        raise error.at(path) from None


def example(name: str) -> Any:
    """A bundled model."""
    paths = {path.stem: path for path in sorted(EXAMPLES.glob("*.yaml"))}
    key = str(name).casefold().replace("-", "_")
    if key not in paths:
        error = UnknownName.among(name, paths, "example")
        error.message += " To open a file, give its name with its extension, as in model.yaml."
        raise error
    return load(paths[key])


def _extension(path: files.PathLike) -> str:
    extension = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if extension not in _MODULES:
        raise ParseError(f"The extension picks the format. Use one of {listing(_MODULES)}.")
    return extension
