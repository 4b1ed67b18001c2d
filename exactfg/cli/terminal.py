"""Progress bars for long work, on standard error and only when that is a terminal."""

import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from exactfg import progress

_QUIET_SECONDS = 0.5


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show a bar for each piece of work inside the block that lasts long enough to need one."""
    bars: Any = None

    def track(items: Collection[Any], description: str) -> Iterator[Any]:
        nonlocal bars
        start, task = time.monotonic(), None
        try:
            for done, item in enumerate(items):
                if task is not None:
                    bars.update(task, completed=done)
                elif time.monotonic() - start > _QUIET_SECONDS:
                    bars = bars or _new_bars()
                    task = bars.add_task(description, total=len(items), completed=done)
                    bars.start()
                yield item
        finally:
            if task is not None:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.stop()

    token = progress.listener.set(track if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        progress.listener.reset(token)
        if bars is not None:
            bars.stop()


def _new_bars() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
