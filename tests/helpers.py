"""Running the command, and writing files without the product's own writers."""

import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[1]
EXPECTED = ROOT / "tests" / "expected"
COMMAND = [sys.executable, "-m", "digits_knn"]
IDX_NAMES = [
    f"{part}-{kind}-ubyte" for part in ("train", "t10k") for kind in ("images-idx3", "labels-idx1")
]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")


def run(*arguments, stdin=b"", env=None, **options):
    command = [*COMMAND, *map(str, arguments)]
    env = os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {})
    return subprocess.run(command, input=stdin, capture_output=True, env=env, **options)


def output(*arguments, **options):
    result = run(*arguments, **options)
    assert (result.returncode, result.stderr.decode()) == (0, "")
    return result.stdout.decode()


def refusal(*arguments, code=1, **options):
    """The message with which the command refuses."""
    result = run(*arguments, **options)
    message = result.stderr.decode()
    assert (result.returncode, result.stdout) == (code, b""), message
    assert "Traceback" not in message
    assert code == 2 or message.count("\n") == 1
    return message


# Without numpy, whose own kernels may not run on an emulated CPU.
DIGEST = """
import hashlib, sys
from digits_knn import _core
from digits_knn.files.loading import load
from digits_knn.model import Model, Settings
training, queries = load("mnist:train").first(8501), load("mnist:test")
digest = hashlib.sha256()
for name in sys.argv[1:]:
    model = Model(training, name, Settings())
    for _ in range(2):
        for count in (3, 101):
            found = model.answer(queries.first(count), [5], "neighbours")
            digest.update(found.distances + found.indices)
        model.build_index()
    assert all(model.usage) or name in ("sum", "random"), name
print(_core.backend(), digest.hexdigest())
"""


def digest_of(strategies, emulator=(), env=None):
    """The back end that another process uses, and a hash of what its scan and its index find."""
    command = [*emulator, sys.executable, "-c", DIGEST, *strategies]
    return subprocess.check_output(command, text=True, env=os.environ | (env or {})).split()


def course_text(images, labels):
    lines = [str(len(images))]
    for image, label in zip(images, labels, strict=True):
        lines += [str(label), *map("".join, np.where(image >= 50, "#", "."))]
    return "\n".join(lines) + "\n"


def idx_bytes(array, shape=None):
    shape = shape or array.shape
    kind, dtype = (8, "u1") if array.dtype == np.uint8 else (12, ">i4")
    header = struct.pack(f">2x2B{len(shape)}I", kind, len(shape), *shape)
    return header + array.astype(dtype).tobytes()


def write_idx(arrays, folder="data", rename=str, pack=bytes):
    for name, array in zip(IDX_NAMES, arrays, strict=True):
        path = Path(folder, rename(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pack(idx_bytes(array)))
    return Path(folder)


def table_rows(images, labels):
    """Kaggle's layout, as lists of cells."""
    header = ["label", *(f"pixel{number}" for number in range(images[0].size))]
    rows = ([label, *image.flat] for image, label in zip(images, labels, strict=True))
    return [header, *([str(cell) for cell in row] for row in rows)]


def write_table(rows, name="table.csv", separator=",", end="\n", encoding="utf-8"):
    Path(name).write_bytes("".join(separator.join(row) + end for row in rows).encode(encoding))
    return name
