"""The `compare` command."""

import json

import oracle
import pytest
from helpers import output, refusal, write_idx

from digits_knn import _core


def test_the_table_has_every_strategy():
    header, *rows = (line.split() for line in output("compare", "-n", 250).splitlines())
    assert header == ["strategy", "k=1", "k=3", "k=5", "seconds"]
    assert [row[0] for row in rows] == [name for name, _ in _core.strategies()]
    assert rows[0][1:4] == ["1.20%", "2.00%", "2.00%"]


@pytest.mark.parametrize("strategy", ["elastic", "gradient", "random"])
def test_counts_equal_those_of_mnist(strategy, mnist):
    folder = write_idx([array[:600] for array in mnist])
    rows = json.loads(
        output("compare", "-d", folder, "-t", strategy, "-k", "200,1,30,40", "--json")
    )
    assert [list(row) for row in rows] == [
        ["strategy", "k", "n", "correct", "error", "seconds"]
    ] * 4
    for row in rows:
        line = output("mnist", "-d", folder, "-t", strategy, "-k", row["k"])
        assert line.split()[3] == str(row["correct"])


@pytest.mark.parametrize("count", [0, 25])
def test_leave_one_out(count, few):
    rows = output(
        "compare",
        "-d",
        write_idx(few),
        "-t",
        "full",
        "-t",
        "binary",
        "--leave-one-out",
        "-n",
        count,
        "--json",
    )
    assert len(json.loads(rows)) == 6
    for row in json.loads(rows):
        right = oracle.predict(row["strategy"], *few[:2], None, row["k"]) == few[1]
        assert (row["n"], row["correct"]) == (count or 60, right[: count or 60].sum())


@pytest.mark.parametrize("option", ["-k1,x", "-k0", "-k,", "-tfull,fast"])
def test_wrong_options_exit_with_2(option):
    assert "Invalid value" in refusal("compare", option, code=2)
