"""What goes to a person rather than to a program: messages and the progress bar."""

from __future__ import annotations

import re
import sys
import threading
from typing import TYPE_CHECKING, Self

from digits_knn.samples import OnProgress

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 1.0
# Controls, line breaks, what reverses the direction of text, and bytes that were not UTF-8.
_STEERING = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(value: object) -> str:
    """Text in which nothing moves the cursor or starts a new field."""
    text = str(value)
    if text.isprintable():
        return text
    return re.sub(_STEERING, lambda found: found[0].encode("unicode_escape").decode(), text)


def complain(error: Exception) -> None:
    message = str(error) or "not enough memory"
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename or 'standard output'}: {error.strerror}"
    if sys.stderr is not None:
        print(f"digits-knn: {printable(message)}", file=sys.stderr)


class ProgressBar:
    """Appears on a terminal's stderr once the work has lasted a second, and leaves no trace."""

    def __init__(self) -> None:
        self._stage = "Reading"
        self._share: float | None = None
        self._finished = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __enter__(self) -> Self:
        if sys.stderr is not None and sys.stderr.isatty():
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        if self._painter.is_alive():
            self._painter.join()

    def stage(self, description: str) -> OnProgress:
        """Start the next piece of work, and return what to tell how far it has come."""
        self._stage, self._share = description, None
        return lambda share: setattr(self, "_share", share)

    def _paint(self) -> None:
        if self._finished.wait(_QUIET_SECONDS):
            return
        with _rich_progress() as display:
            while not self._finished.is_set():
                # A task cannot go back to having no total, so each frame has its own.
                total = None if self._share is None else 1
                task = display.add_task(self._stage, total=total, completed=0, visible=False)
                display.update(task, completed=self._share, visible=True, refresh=True)
                self._finished.wait(0.1)
                display.remove_task(task)


def _rich_progress() -> rich.progress.Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    return Progress(
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
