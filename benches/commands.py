"""Whole processes beside the scripts that people would otherwise write."""

import subprocess
import sys
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from library import data, shifted_copies
from timing import duration, header, race, race_header, race_row, row

from digits_knn import load_images
from digits_knn.files.loading import BUNDLED

HERE = Path(__file__).resolve().parent
PYTHON = quote(sys.executable)
COMMAND = quote(str(Path(sys.executable).with_name("digits-knn")))
PICTURE = quote(str(HERE.parent / "samples" / "three.jpg"))


def shell(command):
    return partial(subprocess.check_output, command, shell=True, text=True)


def script(name, *arguments):
    return " ".join([PYTHON, *(quote(str(x)) for x in (HERE / "scripts" / name, *arguments))])


def same_score(ours, theirs):
    """The scripts break ties in their own way."""
    assert abs(float(ours.split()[-1]) - float(theirs.split()[-1])) < 0.5, (
        ours[-40:],
        theirs[-40:],
    )


@contextmanager
def course_files():
    with TemporaryDirectory() as folder, chdir(folder):
        for part, count in (("train", 60000), ("test", 10000), ("train", 100), ("test", 30)):
            shell(f"{COMMAND} convert mnist:{part} {part}{count}.in -n {count}")()
        yield


def processes():
    race_header()
    with course_files():
        large = "cat train60000.in test10000.in |"
        rival = {"numpy + faiss": shell(f"{large} {script('text_with_faiss.py')}")}
        race_row(
            "`cat train60000.in test10000.in \\| digits-knn`",
            *race(shell(f"{large} {COMMAND}"), rival, same_score),
        )

        mnist = shell(f"{COMMAND} mnist")
        rival = {"scikit-learn": shell(script("mnist_with_sklearn.py", BUNDLED))}
        seconds, sklearn = race(mnist, rival, same_score)
        race_row("`digits-knn mnist`", seconds, sklearn)
        race_row(
            "`digits-knn compare`, against one run",
            race(shell(f"{COMMAND} compare"), {})[0],
            sklearn,
        )

        shell(f"{COMMAND} convert mnist:train train.csv")()
        rival = {"pandas": lambda: pd.read_csv("train.csv", dtype=np.uint8).to_numpy()[:, 1:]}
        times = race(
            lambda: load_images("train.csv")[0].reshape(-1, 784),
            rival,
            np.testing.assert_array_equal,
        )
        race_row("`load_images`, MNIST as CSV", *times)


def start():
    """Small jobs, which are mostly start-up. These have no peers."""
    header("Command", "Time")
    with course_files():
        commands = {
            "A typer program that does nothing": script("empty_typer.py"),
            "`digits-knn text`, 100 x 30": f"{COMMAND} text train100.in test30.in",
            "`digits-knn predict`, one picture": f"{COMMAND} predict {PICTURE}",
        }
        for name, command in commands.items():
            row(name, duration(race(shell(command), {}, rounds=11)[0]))


def memory():
    header("Command", "Time", "Peak memory")
    with course_files():
        x, y, queries = data("MNIST")
        for name, rows in (("train", x), ("test", queries)):
            np.savez("many.npz", x=shifted_copies(rows), y=np.tile(y[: len(rows)], 10))
            shell(f"{COMMAND} convert many.npz {name}-10x-images.idx")()
        for arguments in (
            "text train60000.in test10000.in",
            "mnist -t full",
            "mnist -t full --train train-10x-images.idx",
            "mnist -t full --test test-10x-images.idx",
        ):
            seconds, _ = race(shell(f"{COMMAND} {arguments}"), {})
            peak = shell(f"{script('peak_memory.py')} {COMMAND} {arguments}")()
            row(f"`digits-knn {arguments}`", duration(seconds), peak.strip())
