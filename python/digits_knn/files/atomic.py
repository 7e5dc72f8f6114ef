"""Writing files whole or not at all, and never over what they were made from."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


def check_writable(path: Path, force: bool) -> None:
    """Refuse a destination before any work is spent on it."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"{path}: there is no folder {path.parent}")
    with suppress(FileNotFoundError):
        path.stat()  # Fails for a loop of links.
        if not path.is_file():
            raise FileExistsError(f"{path}: exists, and is not an ordinary file")
    if os.path.lexists(path) and not force:
        raise FileExistsError(f"{path}: the file exists; add --force to replace it")


def check_not_input(path: Path, inputs: Iterable[str | Path]) -> None:
    if path.exists() and any(os.path.exists(one) and path.samefile(one) for one in inputs):
        raise FileExistsError(f"{path}: the file is an input of this command; write to another")


def write_whole(files: Mapping[Path, bytes | bytearray], force: bool) -> None:
    """Write drafts of all the files, and only then give them their names.

    Several files cannot be renamed at once. So the earlier ones all step aside first, and the
    first file, by which the others are found, comes last: a kill never leaves old beside new.
    """
    targets = {path: Path(os.path.realpath(path)) for path in files}
    with ExitStack() as cleanup, ExitStack() as undo:

        def hidden(target: Path) -> Path:
            name = target.with_name(f".digits-knn-{os.urandom(6).hex()}.part")
            cleanup.callback(_remove, name)
            return name

        def rename(old: Path, new: Path, path: Path) -> None:
            with _blaming(path):
                old.replace(new)
            undo.callback(new.replace, old)

        drafts = {path: hidden(target) for path, target in targets.items()}
        for path, data in files.items():
            check_writable(path, force)
            with _blaming(path):
                _write(drafts[path], data, targets[path])
        for path, target in targets.items():
            if len(files) > 1 and target.exists():
                rename(target, hidden(target), path)
        for path, target in reversed(targets.items()):
            rename(drafts[path], target, path)
        undo.pop_all()


def _write(draft: Path, data: bytes | bytearray, target: Path) -> None:
    with draft.open("xb") as file:
        if target.exists():
            shutil.copymode(target, draft)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _remove(path: Path) -> None:
    """A failure here must not hide the one that matters."""
    with suppress(OSError):
        path.unlink()


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(f"{path}: {error.strerror or error}; nothing was written") from None
