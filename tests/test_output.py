"""What the commands write, and how they fail to, here and on other systems."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, ROOT, linux_only, output, refusal, run

from digits_knn import load_images

SEVEN = ROOT / "samples" / "seven.png"


def mocked(code):
    """The environment in which the command first runs `code`."""
    Path("mock").mkdir(exist_ok=True)
    Path("mock/sitecustomize.py").write_text(code)
    path = os.pathsep.join(filter(None, ["mock", os.environ.get("PYTHONPATH")]))
    return {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.mark.parametrize(
    "line",
    [
        "convert a.csv ./a.csv",
        "convert a.idx a-labels.idx",
        "mnist --train a.csv --report a.csv",
        "compare --test a.idx --report a-labels.idx",
        "predict --train a.csv a.idx -o a.csv",
        "predict a.csv -o a.csv",
        "predict a.idx -o a-labels.idx",
        "predict . -o seven.png",
    ],
)
def test_an_input_is_never_replaced(line):
    for name in ("a.csv", "a.idx"):
        output("convert", "mnist:test", name, "-n", 5)
    shutil.copy(SEVEN, ".")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "is an input of this command" in refusal(*line.split(), "--force")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


FAILING_RENAME = """
import itertools, os, pathlib
calls, replace = itertools.count(), pathlib.Path.replace
def failing(*paths):
    if next(calls) == {}:
        {}
    return replace(*paths)
pathlib.Path.replace = failing
"""
DENIED = "raise PermissionError(13, 'Denied', str(paths[0]))"


@pytest.mark.parametrize("step", range(4))
@pytest.mark.parametrize("failure", ["os._exit(9)", DENIED])
def test_an_idx_pair_is_never_half_old_and_half_new(step, failure, few):
    output("convert", "mnist:test", "a.idx", "-n", 12)
    env = mocked(FAILING_RENAME.format(step, failure))
    result = run("convert", "mnist:train", "a.idx", "-n", 12, "--force", env=env)
    if failure == DENIED:
        assert result.stderr.endswith(b".idx: Denied; nothing was written\n")
        assert sorted(os.listdir()) == ["a-labels.idx", "a.idx", "mock"]
    else:
        assert result.returncode == 9
    if Path("a.idx").exists():
        assert all(map(np.array_equal, load_images("a.idx"), few[2:]))


@pytest.mark.parametrize(
    ("command", "score"), [("mnist", b"full 1 5 5 0 0"), ("compare", b"0.00%")]
)
def test_a_report_that_fails_does_not_cost_the_score(command, score):
    env = mocked(FAILING_RENAME.format(0, DENIED))
    result = run(command, "-t", "full", "-n", 5, "--report", "a.html", env=env)
    assert result.returncode == 1
    assert score in result.stdout
    assert b"a.html: Denied" in result.stderr


def test_a_report_of_faint_mistakes(few):
    np.savez("a.npz", x=np.r_[few[2], few[2][:10] // 8], y=np.r_[few[3], [8] * 10])
    options = "mnist", "-t", "binary", "--test", "a.npz"
    assert output(*options, "--report", "a.html") == output(*options)


@linux_only
def test_a_loop_of_links_is_named():
    os.symlink("a.csv", "a.csv")
    assert "a.csv: Too many levels" in refusal("convert", "mnist:test", "a.csv", "--force")
    assert "a.csv: Too many levels" in refusal("convert", "a.csv", "b.csv")


@linux_only
def test_a_closed_output_fails_only_what_prints():
    closed = {"preexec_fn": lambda: os.close(1)}
    assert "standard output: " in refusal("predict", "--explain", SEVEN, **closed)
    output("convert", "mnist:test", "a.csv", "-n", 1, **closed)


# Only the module that asks is told that this is Windows; the standard library would trip over it.
ON_WINDOWS = """
import os, sys, types, typer.core
from digits_knn.cli import streams
typer.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
streams.sys = types.SimpleNamespace(**vars(sys) | {"platform": "win32"})
"""


def test_windows_expands_wildcards_and_writes_utf_8():
    name = "七 at 9.41\u202fAM.png"
    shutil.copy(SEVEN, name)
    env = mocked(ON_WINDOWS) | {"PYTHONIOENCODING": "cp1252"}
    assert output("predict", "*.png", env=env) == f"{name}\t7\t1.00\n"


def test_windows_closed_pipe_ends_quietly():
    env = mocked(
        "import io, sys\n"
        "class Closed(io.TextIOWrapper):\n"
        "    def write(self, text): raise OSError(22, 'Invalid argument')\n"
        "sys.stdout = Closed(sys.stdout.detach())"
    )
    result = subprocess.run([*COMMAND, "mnist", "-n1"], env=os.environ | env, capture_output=True)
    assert (result.returncode, result.stderr) == (1, b"")


def test_chicagos_line_without_the_command_gets_a_hint():
    line = "-k 1 -d . -t full"
    assert f"try: digits-knn mnist {line}" in refusal(*line.split(), code=2)
