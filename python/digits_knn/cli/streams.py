"""Standard output and error, made to behave alike on every system."""

import errno
import io
import os
import signal
import sys


def set_up() -> None:
    if sys.stdout is None:
        # Printing to a closed output would do nothing, in silence. Printing to this fails.
        sys.stdout = open(os.open(os.devnull, os.O_RDONLY), "w")  # noqa: SIM115
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Windows encodes redirected output in a code page, which lacks most letters.
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Results are the same bytes on every system, and no label is unprintable.
            stream.reconfigure(encoding=encoding, newline="\n", errors="backslashreplace")


def is_closed_pipe(error: Exception) -> bool:
    """Windows has no SIGPIPE: a write fails instead, mostly with EINVAL."""
    is_output = isinstance(error, OSError) and error.filename is None
    return is_output and getattr(error, "errno", None) in (errno.EPIPE, errno.EINVAL)


def abandon_output() -> None:
    """Output that could not be written must not be tried again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
