"""Keeping Python's cycle collector out of work that builds many small objects."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def collector_paused(function: Callable[P, T]) -> Callable[P, T]:
    """Put off collection until the function returns.

    On a model of 100,000 variables the collector otherwise walks the growing plan again and again, finds
    nothing, and doubles the time. Tables are freed by their reference counts all the same.
    """

    @wraps(function)
    def paused(*arguments: P.args, **keywords: P.kwargs) -> T:
        if not gc.isenabled():
            return function(*arguments, **keywords)
        gc.disable()
        try:
            return function(*arguments, **keywords)
        finally:
            gc.enable()

    return paused
