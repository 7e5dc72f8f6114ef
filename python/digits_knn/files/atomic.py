"""Writing files whole or not at all."""

import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path


def check_writable(path: Path, force: bool) -> None:
    """Refuse a destination before any work is spent on it."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"{path}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise FileExistsError(f"{path}: exists, and is not an ordinary file")
    if os.path.lexists(path) and not force:
        raise FileExistsError(f"{path}: the file exists; add --force to replace it")


def write_whole(files: Mapping[Path, bytes | bytearray], force: bool) -> None:
    """Write drafts of all the files, and only then give them their names."""
    drafts = {}
    with ExitStack() as cleanup:
        for path, data in files.items():
            check_writable(path, force)
            target = path.resolve()
            draft = drafts[target] = target.with_name(f".digits-knn-{os.urandom(6).hex()}.part")
            cleanup.callback(draft.unlink, missing_ok=True)
            try:
                with draft.open("xb") as file:
                    if target.exists():
                        shutil.copymode(target, draft)
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            except OSError as error:
                raise OSError(f"{path}: {error.strerror}; nothing was written") from None
        for target, draft in drafts.items():
            draft.replace(target)
