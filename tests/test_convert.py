"""Writing files."""

import hashlib
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import idx_bytes, linux_only, output, refusal, run, table_rows, write_table
from numpy.testing import assert_array_equal

from digits_knn import load_images


@pytest.mark.parametrize(
    ("part", "sha256"),
    [
        ("train", "ee61ef7d7c56b83a72d724b6a9e110fdd253019e3d4aabd26d2da16b2b62b7f4"),
        ("test", "7efa42fb2458920a79cb1ee62306f751c7bc55c3a7598161321efba349fdcbb3"),
    ],
)
def test_the_courses_files_are_reproduced(part, sha256):
    assert output("convert", f"mnist:{part}", "course.in") == ""
    assert hashlib.sha256(Path("course.in").read_bytes()).hexdigest() == sha256


def test_other_programs_read_what_is_written(few):
    images, labels = few[2:]
    for name in ("a.csv.gz", "a.npz", "a-images-idx3-ubyte"):
        output("convert", "mnist:test", name, "-n", 12)
    assert_array_equal(pd.read_csv("a.csv.gz"), np.column_stack([labels, images.reshape(12, -1)]))
    with np.load("a.npz") as archive:
        assert_array_equal(archive["x"], images)
        assert_array_equal(archive["y"], labels)
    assert Path("a-images-idx3-ubyte").read_bytes() == idx_bytes(images)
    assert Path("a-labels-idx1-ubyte").read_bytes() == idx_bytes(labels)


def test_per_label_takes_the_first_of_each(mnist):
    output("convert", "mnist:test", "three.npz", "--per-label", 3)
    firsts = np.sort([np.flatnonzero(mnist[3] == digit)[:3] for digit in range(10)], axis=None)
    assert_array_equal(load_images("three.npz")[0], mnist[2][firsts])


def test_labels_stay_text_in_a_spreadsheet(few):
    labels = ["=1+1", "@cat", "-3", "'=x", "a,b", "naïve"] * 2
    np.savez("words.npz", x=few[2], y=labels)
    output("convert", "words.npz", "words.csv")
    assert list(pd.read_csv("words.csv")["label"][:4]) == ["'=1+1", "'@cat", "-3", "''=x"]
    assert list(load_images("words.csv")[1]) == labels


def test_what_a_format_cannot_hold_is_refused(few):
    write_table(table_rows(few[2], few[3] + 5), "letters.csv")
    write_table(table_rows(few[2][:, :8, :8], few[3]), "small.csv")
    assert "only labels from 0 to 9" in refusal("convert", "letters.csv", "out.in")
    assert "only 28x28" in refusal("convert", "small.csv", "out.in")
    assert "must end in" in refusal("convert", "small.csv", "out.png", code=2)
    assert "mnist:train" in refusal("convert", "mnist", "out.in")
    assert not list(Path().glob("*out*"))


@pytest.mark.parametrize(
    ("existing", "arguments"),
    [
        ("a.csv", ["convert", "mnist:test", "a.csv", "-n", 1]),
        ("a-labels.idx", ["convert", "mnist:test", "a-images.idx", "-n", 1]),
        ("a.html", ["mnist", "-n", 1, "--report", "a.html"]),
        ("a.html", ["compare", "-n", 1, "-t", "sum", "--report", "a.html"]),
        ("a.csv", ["predict", "mnist:test", "-t", "sum", "-o", "a.csv"]),
    ],
)
def test_files_are_replaced_only_with_force(existing, arguments):
    Path(existing).write_text("precious")
    assert f"{existing}: the file exists" in refusal(*arguments)
    assert [path.read_text() for path in Path().iterdir()] == ["precious"]
    output(*arguments, "--force")
    assert Path(existing).read_bytes() != b"precious"


def limit_file_size():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))


@linux_only
def test_a_full_disk_leaves_the_earlier_file_whole():
    Path("a.csv").write_text("precious")
    message = refusal("convert", "mnist:test", "a.csv", "--force", preexec_fn=limit_file_size)
    assert "a.csv: File too large" in message
    assert [path.read_text() for path in Path().iterdir()] == ["precious"]


@linux_only
def test_a_kill_while_writing_leaves_the_earlier_file_whole():
    # Python ignores this signal unless told otherwise; it kills in the middle of a write.
    Path("sitecustomize.py").write_text(
        "import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)"
    )
    Path("a.csv").write_text("precious")
    env = {"PYTHONPATH": ".", "PYTHONDONTWRITEBYTECODE": "1"}
    result = run("convert", "mnist:test", "a.csv", "--force", preexec_fn=limit_file_size, env=env)
    assert result.returncode == -signal.SIGXFSZ
    assert Path("a.csv").read_text() == "precious"
