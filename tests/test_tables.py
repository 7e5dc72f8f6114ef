"""Which of a table's columns are the label, the pixels and the ids, and what its cells mean."""

from itertools import product
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest
import sklearn.datasets
from helpers import output, refusal
from numpy.testing import assert_array_equal

from digits_knn import load_images

PIXELS = [f"pixel{number}" for number in range(784)]
NOISE = np.random.default_rng(0).integers(0, 256, (300, 784))


@pytest.fixture
def x(mnist):
    return mnist[2][:300].reshape(300, -1).astype(int)


@pytest.fixture
def y(mnist):
    return mnist[3][:300].astype(int)


def save(*columns, name="a.csv", names=(), fmt="%s", separator=","):
    cells = np.column_stack([np.asarray(column, object) for column in columns])
    np.savetxt(name, cells, fmt, separator, header=separator.join(names), comments="")
    return name


def assert_loads(path, images, labels, **options):
    found, found_labels = load_images(path, **options)
    assert_array_equal(found.reshape(len(found), -1), images)
    assert_array_equal(found_labels, labels)


def assert_refused(path, cause, **options):
    with pytest.raises(ValueError, match=cause):
        load_images(path, **options)


def lit_corners(x):
    x = x.copy()
    x[::100, 0], x[::25, -1] = 1, NOISE[::25, 0]
    return x


SETS = {
    "digits": lambda x, y: (x, y),
    "one row": lambda x, y: (x[:1], y[:1]),
    "one class": lambda x, y: (x[y == 7], y[y == 7]),
    "lit corners": lambda x, y: (lit_corners(x), y),
    "white paper": lambda x, y: (255 - x, y),
    "white paper, all labelled 0": lambda x, y: (255 - x, 0 * y),
    "a rare class": lambda x, y: (lit_corners(x), 1 * (y == 7)),
    "62 classes": lambda x, y: (x, NOISE[:, 0] % 62),
    "labels past 255": lambda x, y: (x, 1000 + y),
    "labels -1 and 1": lambda x, y: (x, 2 * (y % 2) - 1),
    "words": lambda x, y: (x[:, 400:420], np.array(list("abcdefghij"))[y]),
    "photos": lambda x, y: (NOISE, y),
    "colour photos": lambda x, y: (NOISE[:, :192], y),
    "busy bits": lambda x, y: (NOISE % 2, y),
    "busy black and white": lambda x, y: (NOISE % 2 * 255, y),
}


@pytest.mark.parametrize("kind", SETS)
def test_the_label_is_found_at_either_end(kind, x, y):
    x, y = SETS[kind](x, y)
    assert_loads(save(y, x), x, y)
    assert_loads(save(x, y), x, y)


def test_scikit_learns_own_file():
    path = Path(sklearn.datasets.__file__).parent / "data" / "digits.csv.gz"
    assert_loads(path, *sklearn.datasets.load_digits(return_X_y=True))


@pytest.mark.parametrize("kind", ["both like labels", "neither like labels"])
def test_where_both_ends_could_be_the_label_the_option_says(kind, x, y):
    x, y = (NOISE[:, :16] % 10, y) if kind == "both like labels" else (lit_corners(x), 0 * y)
    for end, columns in {"first": (y, x), "last": (x, y)}.items():
        assert_refused(save(*columns), "first or the last column .* --label-column")
        assert_loads("a.csv", x, y, label_column=end)
    assert_loads("a.csv", np.c_[x, y], None, label_column="none")


def test_the_option_serves_every_command_and_spares_unlabelled_queries(y):
    x = NOISE[:, :16] % 10
    save(x, y), save(x[:3], y[:3], name="b.csv"), save(x[:3], name="c.csv")
    options = "--train", "a.csv", "--label-column", "last", "-t", "full", "-k", 1
    assert output("mnist", *options, "--test", "b.csv") == "full 1 3 3 0 0\n"
    assert "0.00%" in output("compare", *options, "--test", "b.csv")
    assert output("predict", *options, "c.csv").split()[1::3] == ["7", "2", "1"]
    output("convert", "a.csv", "a.npz", "--label-column", "last")
    assert_loads("a.npz", x, y)


def test_other_shapes_and_grids_need_the_option(x, y):
    assert_refused(save(y, x[:, :320]), "321 columns are neither")
    assert_loads("a.csv", x[:, :320], y, label_column="first")
    assert_refused(save(y, y, x), "786 columns are neither")
    for side in (16, 17, 28):
        assert_refused(save(x[0].reshape(28, 28)[:side, :side]), "look like one image")


@pytest.mark.parametrize(
    "names",
    [
        "label id *",
        "* target fold",
        "Id writer_id * Class split width",
        "number *",
        "filename * class_id note1 note2",
    ],
)
def test_names_decide(names, x, y):
    is_label = {"label", "target", "Class", "number", "class_id"}.__contains__
    x = x[:, 400:435]
    columns = [x if n == "*" else y if is_label(n) else NOISE[:, 0] for n in names.split()]
    assert_loads(save(*columns, names=names.replace("*", " ".join(PIXELS[:35])).split()), x, y)


def test_what_names_leave_open_is_refused(x, y):
    save(y, y + 1, x, names=["Ziffer", "Schreiber", *PIXELS])
    assert_refused("a.csv", '"ziffer" and .*"schreiber" could both be the label')
    assert_loads("a.csv", x, y + 1, label_column="Schreiber")
    assert_refused("a.csv", 'no column is named "Zahl"', label_column="Zahl")
    assert_refused("a.csv", '"pixel783" is a pixel', label_column="last")
    assert_refused(save(y, x, names=["label", *PIXELS[:5], "pixle5", *PIXELS[6:]]), "pixle5")
    assert_refused(save(y, x, names=PIXELS), "one cell more than the header")


def test_pixels_and_ids_are_never_the_label(x, y):
    assert_loads(save(y, x, names=[*PIXELS, "pixel784"]), np.c_[y, x], None)
    assert_loads(save(x, y % 5, names=[*PIXELS, "fold"]), x, None)
    assert_loads(save(range(300), x, names=["Nr", *PIXELS]), x, None)
    assert_loads(save(range(300), x), x, None)
    assert_loads(save(["?"] * 300, x, names=["label", *PIXELS]), x, None)


@pytest.mark.parametrize("name", ["weight", "width", "kfold", "is_train"])
def test_a_note_is_never_the_label(name, x, y):
    assert_loads(save(x, y % 2, names=[*PIXELS, name]), x, None)


@pytest.mark.parametrize("ids", [range(1, 31), [f"{number}.png" for number in range(30)]])
def test_the_ids_of_a_short_table_are_no_labels(ids, x, y):
    x, y = x[:30], y[:30]
    assert_loads(save(ids, x), x, None)
    assert_loads(save(ids, x, names=["name", *PIXELS]), x, None)
    assert_loads(save(ids, y, x), x, y)
    assert_loads(save(ids, x, y), x, y)


def test_an_index_is_the_label_only_if_it_is_like_classes(x, y):
    pd.DataFrame(x, y).to_csv("a.csv")
    assert_loads("a.csv", x, y)
    assert_loads("a.csv", x, None, label_column="none")
    pd.concat([pd.DataFrame(part) for part in np.split(x, 5)]).to_csv("a.csv")
    assert_loads("a.csv", x, None)


def test_other_series_of_columns_are_not_pixels(x, y):
    for pixels, series in (PIXELS, "vote_{}"), (numbered("V{}", 784), "fold{}"):
        names = ["label", *pixels, *numbered(series, 5)]
        assert_loads(save(y, x, NOISE[:, :5], names=names), x, y)
    one_hot = pd.get_dummies(frame(x, y), columns=["label"])
    one_hot.to_csv("a.csv")
    assert_refused("a.csv", '"label_0" and .*"label_1" could both be the label')


def test_a_label_under_a_numbered_name_is_not_left_among_the_pixels(x, y):
    assert_refused(save(y, x[:, 200:520], names=numbered("V{}", 321)), "looks like labels")
    assert_loads(save(x[:, 200:520], names=numbered("V{}", 320)), x[:, 200:520], None)
    assert_refused(save(range(300), x, y, names=["Nr", *numbered("V{}", 785)]), "--label-column")


def test_measurements_keep_names_that_would_be_notes_beside_pixels(y):
    names = ["x", "width", "height", "ink", "class"]
    assert_loads(save(NOISE[:, :4], y, names=names), NOISE[:, :4], y)


@pytest.mark.parametrize("pattern", ["r{0}c{1}", "pixel_{0}_{1}"])
def test_names_with_a_row_and_a_column_give_the_order(pattern, x, y):
    names = [pattern.format(*place) for place in np.ndindex(28, 28)]
    pd.DataFrame(x, columns=names).assign(label=y).sort_index(axis=1).to_csv("a.csv")
    assert_loads("a.csv", x, y)
    across_first = [pattern.format(*place[::-1]) for place in np.ndindex(28, 28)]
    assert_loads(save(y, x, names=["label", *across_first]), x, y)


@pytest.mark.parametrize("names", [[], ["emotion", "pixels"]])
def test_pixels_that_share_one_cell_are_refused(names, x, y):
    cells = [" ".join(map(str, row)) for row in x]
    assert_refused(save(y, cells, names=names), "a cell for each pixel")


@pytest.mark.parametrize("gap", ["NA", "NaN", "?"])
def test_a_missing_word_is_no_class(gap, x):
    assert_refused(save(["cat", gap, "dog"], x[:3]), "row 2, column 1: .* a missing label")
    assert_loads(save(["na", "?", "+", "null"], x[:4]), x[:4], ["na", "?", "+", "null"])


@pytest.mark.parametrize(("quote", "separator"), [("'", ", "), ('"', ",")])
def test_arff_has_two_kinds_of_quote(quote, separator, x):
    head = "@relation d\n" + "".join(f"@attribute {n} real\n" for n in [*PIXELS, "class"])
    labels = ["Ankle boot", "Bag"]
    save(x[:2], [quote + label + quote for label in labels], names=[head], separator=separator)
    assert_loads("a.csv", x[:2], labels)


def numbered(pattern, count):
    return [pattern.format(number + 1) for number in range(count)]


def r_table(x, y):
    names = [f'"V{number + 1}"' for number in range(785)]
    save([f'"{row + 1}"' for row in range(len(y))], x, y, names=names, separator=" ")


def arff(x, y):
    names = "".join(f"@attribute\t'input {number}' numeric\n" for number in range(784))
    head = (
        "% A note, isn't it?\n" * 120 + f"@RELATION d\n{names}@attribute class {{'0','1'}}\n@data"
    )
    save(x, [f"'{label}'" for label in y], names=[head])
    Path("a.csv").write_text(Path("a.csv").read_text() + "%\n% the end")


def frame(x, y):
    return pd.DataFrame(x).assign(label=y)


WRITERS = {
    "aligned": lambda x, y: save(y, x, fmt="%4d", separator=""),
    "left-aligned": lambda x, y: save(x, y, fmt="%-4d", separator=" "),
    "savetxt": lambda x, y: np.savetxt("a.csv", np.c_[y, x], header=" ".join(["y", *PIXELS])),
    "savetxt with notes": lambda x, y: np.savetxt("a.csv", np.c_[x, y], header="My digits\nof 2"),
    "write.table": r_table,
    "read.csv, write.csv": lambda x, y: save(range(20), x, y, names=["X", *numbered("V{}", 785)]),
    "read_csv, write_csv": lambda x, y: save(
        range(20), y, x, names=["...1", *numbered("V{}", 785)]
    ),
    "Power Query": lambda x, y: save(x, y, names=numbered("Column{}", 785)),
    "Excel's sep=": lambda x, y: save(y, x, names=["sep=;\nlabel", *PIXELS], separator=";"),
    "Octave": lambda x, y: save(
        x, y, names=["# name: D\n# rows: 20\n# columns: 785"], separator=" "
    ),
    "index without a header": lambda x, y: frame(x, y).to_csv("a.csv", header=False),
    "reset_index": lambda x, y: frame(x, y).reset_index().reset_index().to_csv("a.csv"),
    "ARFF": arff,
    "concat": lambda x, y: pd.concat([pd.Series(y), pd.DataFrame(x)], axis=1).to_csv("a.csv"),
    "concat, last": lambda x, y: pd.concat([pd.DataFrame(x), pd.Series(y)], axis=1).to_csv("a.csv"),
    "to_string": lambda x, y: Path("a.csv").write_text(frame(x, y).to_string()),
    "/ 255": lambda x, y: frame(x / 255, y).to_csv("a.csv"),
    "/ 255 in float32": lambda x, y: frame(x.astype("f4") / 255, y).to_csv("a.csv"),
    "/ 255, 3 decimals": lambda x, y: save(x / 255, y, fmt="%.3f"),
    "/ 256, 4 digits": lambda x, y: save(y, x / 256, fmt="%.4g"),
    "decimal commas": lambda x, y: frame(x / 255, y).to_csv("a.csv", sep=";", decimal=","),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_tables_as_other_programs_write_them(writer, x, y):
    WRITERS[writer](x[:20], y[:20])
    assert_loads("a.csv", x[:20], y[:20])


def test_true_and_false_are_bits(x, y):
    assert_loads(save(x > 99, y), x > 99, y)
    assert_loads(save(y, np.where(x > 99, "TRUE", "FALSE")), x > 99, y)


@pytest.mark.parametrize(("divisor", "decimals"), [(255, 2), (255e3, 9)])
def test_fractions_that_are_no_bytes_are_never_rounded_to_them(divisor, decimals, x, y):
    values = (x / divisor).round(decimals)
    assert_loads(save(y, values, fmt=f"%.{decimals}f"), values, y)


@pytest.mark.parametrize("names", [[], ["label", *PIXELS]])
@pytest.mark.parametrize("row", ["4" + "," * 784, "4" + ",NA" * 784, "?" + ",0" * 784])
def test_a_broken_first_row_is_not_taken_for_a_title(names, row, x, y):
    save(y, x, names=["\n".join(filter(None, [",".join(names), row]))])
    assert_refused("a.csv", f"row {1 + bool(names)}\\b")


def test_a_spreadsheets_letters_name_nothing(x, y):
    letters = ["".join(name) for n in (1, 2, 3) for name in product(ascii_uppercase, repeat=n)]
    assert_loads(save(y, x, names=letters[:785]), x, y)
    assert_loads(save(x, y, names=[*letters[:784], "label"]), x, y)


def test_sparse_arff_is_named():
    Path("a.arff").write_text("@relation d\n@attribute a real\n@data\n{0 1, 7 2}\n")
    assert "row 4: the file is sparse ARFF" in refusal("convert", "a.arff", "b.csv")


def test_labels_full_of_separators_are_read_back():
    labels = ["a;b;c;d;e;f;g;h;i;j;k;l;m;n;o;p;q;r;s;t;u;v", "1|2|3|4|5|6|7|8"]
    np.savez("a.npz", x=NOISE[:2, :2], y=labels)
    output("convert", "a.npz", "a.csv")
    assert_loads("a.csv", NOISE[:2, :2], labels)


@pytest.mark.parametrize(
    ("name", "ids", "written"),
    [("id", [7, 5], ["7", "5"]), ("", ["a", "=b"], ["a", "'=b"]), ("", [0, 1], ["1", "2"])],
)
def test_a_submission_keeps_the_tables_own_ids(name, ids, written, x):
    save(ids, x[:2], names=[name, *PIXELS], name="digits.tes")
    output("predict", "-t", "full", "digits.tes", "-o", "out.csv")
    assert Path("out.csv").read_text() == "ImageId,Label\n{},7\n{},2\n".format(*written)
