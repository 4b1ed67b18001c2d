"""Loading and saving by extension. A format's module is imported only when that format is used."""

import os
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from exactfg import files
from exactfg.collector import collector_paused
from exactfg.errors import ExactFGError, ModelError, ParseError, UnknownName, excerpt, listing

EXAMPLES = Path(__file__).with_name("examples")

MODULES = {
    **dict.fromkeys([".yaml", ".yml", ".json"], "model_file"),
    ".bif": "bif",
    **dict.fromkeys([".xml", ".xmlbif", ".bifxml"], "xmlbif"),
    ".net": "hugin",
    ".xdsl": "xdsl",
    ".uai": "uai",
    ".fg": "libdai",
}


@collector_paused
def load(path: files.PathLike) -> Any:
    """The model in a file. The extension picks the format, and may have `.gz` after it.

    The extensions are `.yaml`, `.yml` and `.json` for the model file; `.bif`; `.xml`, `.xmlbif` and
    `.bifxml`; `.net`; `.xdsl`; `.uai`; and `.fg`. No number passes through a float.

    >>> path = getfixture("tmp_path") / "coin.uai"
    >>> _ = path.write_text("MARKOV  1  2  1  1 0  2 0.1 0.9")
    >>> load(path).factor("f1")[0]
    1/10
    """
    if not isinstance(path, str | os.PathLike):
        raise ExactFGError(f"load takes the path of a file, and {excerpt(path)} is not one.")
    try:
        extension = _extension(path)
        model = _module(extension).read(path)
        if MODULES[extension] != "model_file" and not model.variables:
            raise ParseError("The file declares no variables. Is it empty, or in another format?", line=1)
        return model
    except ExactFGError as error:
        raise error.at(path) from None


def save(model: Any, path: files.PathLike) -> None:
    """Write a model to a file, in the format of its extension. A failure leaves an old file as it was.

    YAML and JSON hold everything. The other formats round a repeating decimal to 17 digits, with a `Notice`,
    and refuse what would change the model's meaning, such as a symbol.

    >>> path = getfixture("tmp_path") / "asia.bif"
    >>> save(example("asia"), path)
    >>> load(path) == example("asia")
    True
    """
    files.write(path, content(model, path))


def content(model: Any, path: files.PathLike) -> bytes:
    """What `save` writes to that path, before any packing."""
    if not hasattr(model, "parameters"):
        raise ModelError(f"{excerpt(repr(model))} is not a model. Call save(model, path).")
    try:
        extension = _extension(path)
        write = _module(extension).write
        text: str = write(model, is_json=True) if extension == ".json" else write(model)
        return text.encode()
    except UnicodeEncodeError as error:
        half = error.object[error.start]
        raise ModelError(f"A name holds {half!r}, which is half of a character. Rename it.").at(
            path
        ) from None
    except ExactFGError as error:
        raise error.at(path) from None


def example(name: str) -> Any:
    """A bundled model: voting, voting_loop, burglary, asia, misconception, triangle, umbrella or tagging.

    >>> example("burglary")
    <BayesNet: 5 variables, 5 factors>
    """
    paths = {path.stem: path for path in sorted(EXAMPLES.glob("*.yaml"))}
    key = str(name).casefold().replace("-", "_")
    if key not in paths:
        error = UnknownName.among(name, paths, "example")
        error.message += " To open a file, give its name with its extension, as in model.yaml."
        raise error
    return load(paths[key])


def _extension(path: files.PathLike) -> str:
    extension = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if extension == ".evid":
        raise ParseError("This is an evidence file, not a model. Read it with load_evidence.")
    if not extension and path in [each.stem for each in EXAMPLES.iterdir()]:
        raise ParseError(
            f"A file's name needs its extension. For the bundled model, use example({str(path)!r})."
        )
    if extension not in MODULES:
        raise ParseError(f"The file's extension picks its format, and must be one of {listing(MODULES)}.")
    return extension


def _module(extension: str) -> ModuleType:
    return import_module(f"exactfg.formats.{MODULES[extension]}")
