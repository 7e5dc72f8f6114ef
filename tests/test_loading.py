"""Tables and archives, through the one loader."""

import gzip
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import output, refusal, table_rows, write_idx, write_table
from numpy.testing import assert_array_equal

from digits_knn import load_images


@pytest.fixture
def rows(few):
    return table_rows(*few[2:])


def assert_loads(path, images, labels):
    found = load_images(path)
    assert_array_equal(found[0], images, strict=True)
    assert_array_equal(found[1], labels)


def with_header(rows, names):
    return [list(names), *rows[1:]]


def each_cell(rows, pattern):
    return [rows[0], *([pattern.format(cell) for cell in row] for row in rows[1:])]


def label_last(rows, name):
    return [row[1:] + row[:1] for row in with_header(rows, [name, *rows[0][1:]])]


GRID_NAMES = [f"{y}x{x}" for y in range(1, 29) for x in range(1, 29)]
ARRANGEMENTS = {
    "Kaggle": list,
    "no header": lambda rows: rows[1:],
    "1x1": lambda rows: with_header(rows, ["label", *GRID_NAMES]),
    "upper case": lambda rows: with_header(rows, map(str.upper, rows[0])),
    "label last": lambda rows: label_last(rows, "Label"),
    "class last": lambda rows: label_last(rows, "class"),
    "label under another name": lambda rows: label_last(rows, "Ziffer"),
    "numbers for names": lambda rows: with_header(rows, map(str, range(785))),
    "columns in another order": lambda rows: [row[::-1] for row in rows],
    "a column of notes": lambda rows: [[*row, "note"] for row in rows],
    "quoted": lambda rows: each_cell(rows, '"{}"'),
    "12.0": lambda rows: each_cell(rows, "{}.0"),
    "padded": lambda rows: each_cell(rows, "  {} "),
    "empty rows": lambda rows: [[], *rows[:3], [], [""] * 785, *rows[3:], []],
    "title": lambda rows: [["Digits, 2nd draft"], [], *rows],
    "padded title": lambda rows: [["Digits", *[""] * 784], *rows],
    "title without header": lambda rows: [["Digits"], *rows[1:]],
    "trailing separator": lambda rows: [[*row, ""] for row in rows],
    "index column": lambda rows: [[str(n) if n else "", *row] for n, row in enumerate(rows)],
    "two files joined": lambda rows: [*rows[:5], rows[0], *rows[5:]],
}


@pytest.mark.parametrize("name", ARRANGEMENTS)
@pytest.mark.parametrize("separator", ",;\t")
def test_tables_as_people_arrange_them(name, separator, rows, few):
    assert_loads(write_table(ARRANGEMENTS[name](rows), separator=separator), *few[2:])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tables_as_programs_save_them(end, encoding, rows, few):
    table = Path(write_table(rows, end=end, encoding=encoding))
    Path("table.csv.gz").write_bytes(gzip.compress(table.read_bytes()))
    assert_loads(table, *few[2:])
    assert_loads("table.csv.gz", *few[2:])


def test_tables_from_pandas_and_numpy(few):
    images, labels = few[2:]
    frame = pd.DataFrame(images.reshape(12, -1).astype(float)).assign(label=labels)
    frame.to_csv("pandas.csv", sep=";", decimal=",")
    np.savetxt("numpy.txt", np.column_stack([labels, images.reshape(12, -1)]))
    assert_loads("pandas.csv", images, labels)
    assert_loads("numpy.txt", images, labels)


@pytest.mark.parametrize("start", [0, 1])
def test_unlabelled_tables_load_but_are_not_scored(start, rows, few):
    write_table([row[1:] for row in rows[start:]])
    assert_loads("table.csv", few[2], None)
    for command in ("mnist", "compare"):
        assert "table.csv: the images have no labels" in refusal(command, "--test", "table.csv")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        (7, "", "an empty cell"),
        (7, "256", '"256"'),
        (7, "-1", '"-1"'),
        (7, "0.5", '"0.5"'),
        (7, None, "ends after 6 of 785"),
        (786, "1", "goes on past"),
        (1, "", "expected a label"),
        (1, "NaN", "the labels are numbers"),
    ],
)
def test_faults_are_refused_with_row_and_column(column, cell, cause, end, rows):
    rows[3][column - 1 : None if cell is None else column] = [] if cell is None else [cell]
    write_table([*rows[:3], [], *rows[3:]], end=end)
    message = refusal("convert", "table.csv", "out.npz")
    assert f"table.csv, row 5, column {column}: " in message
    assert cause in message


def test_kerass_archive(few):
    np.savez_compressed(
        "mnist.npz", **dict(zip(["x_train", "y_train", "x_test", "y_test"], few, strict=True))
    )
    assert_loads("mnist.npz:train", *few[:2])
    expected = output("mnist", "-v", "-d", write_idx(few))
    assert output("mnist", "-v", "--train", "mnist.npz", "--test", "mnist.npz") == expected
    with pytest.raises(ValueError, match=":train or :test"):
        load_images("mnist.npz")


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_archives_are_never_unpickled(few):
    np.savez("objects.npz", x=few[0], y=np.array([Trap()] * 60))
    assert "pickled objects" in refusal("convert", "objects.npz", "out.csv")
    assert not Path("unpickled").exists()


def test_bad_archives_are_refused(few):
    np.savez("names.npz", cats=few[0], dogs=255 - few[0])
    np.savez("values.npz", x=few[0] - np.inf)
    Path("short.npz").write_bytes(Path("names.npz").read_bytes()[:999])
    np.savez("letters.npz", x=few[0], y=np.full(60, 2**31 - 1, np.uint32).view("U1"))
    for name, count in (("lying", 10**7), ("negative", -1)):
        with zipfile.ZipFile(f"{name}.npz", "w") as archive, archive.open("x.npy", "w") as member:
            header = {"descr": "<f8", "fortran_order": False, "shape": (count, 28, 28)}
            np.lib.format.write_array_header_1_0(member, header)
    causes = {"names": "cats", "values": "-inf", "lying": "cut short"}
    causes |= dict.fromkeys(["short", "negative", "letters"], "not a whole")
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=f"{name}.npz: .*{cause}"):
            load_images(f"{name}.npz")


def test_labels_are_found_where_a_folder_is_named_like_its_idx_file(few):
    Path("digits").mkdir()
    output("convert", "mnist:test", "digits/digits.idx", "-n", 12)
    assert_loads("digits/digits.idx", *few[2:])
    write_idx(few, "kaggle", "{0}/{0}".format)
    assert_loads("kaggle/t10k-images-idx3-ubyte/t10k-images-idx3-ubyte", *few[2:])


def test_every_format_gives_the_same_answers(few):
    expected = output("mnist", "-v", "-t", "binary", "-d", write_idx(few))
    for name in (
        "{}.in",
        "{}.in.gz",
        "{}.csv",
        "{}.tsv.gz",
        "{}.npz",
        "{}-images-idx3-ubyte",
        "{}.idx.gz",
    ):
        for part in ("train", "test"):
            output("convert", f"data:{part}", name.format(part))
        files = "--train", name.format("train"), "--test", name.format("test")
        assert output("mnist", "-v", "-t", "binary", *files) == expected
