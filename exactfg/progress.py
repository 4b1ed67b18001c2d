"""A hook through which long work reports its progress. Only the command line listens."""

from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

listener: ContextVar[Callable[[Collection[Any], str], Iterable[Any]] | None] = ContextVar(
    "listener", default=None
)


def track(items: Collection[T], description: str) -> Iterable[T]:
    """The items, passed through the listener if there is one."""
    report = listener.get()
    return report(items, description) if report else items
