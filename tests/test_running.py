"""Signals, threads, forks, terminals, pipes, imports and tight memory."""

import gzip
import multiprocessing
import os
import platform
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    COMMAND,
    course_text,
    digest_of,
    idx_bytes,
    linux_only,
    output,
    refusal,
    run,
    write_idx,
)
from numpy.testing import assert_array_equal

from digits_knn import KNNClassifier
from digits_knn.estimator import threads_for


@pytest.fixture(scope="module")
def noise():
    """Nothing can be pruned here, so a large search lasts many seconds."""
    random = np.random.default_rng(0)
    return random.integers(0, 256, (200_000, 28, 28), np.uint8), np.zeros(200_000, np.uint8)


@linux_only
def test_ctrl_c_raises_and_leaves_the_model_usable(noise):
    model = KNNClassifier(1).fit(*noise)
    # The timer can only fire during the search if the GIL is released.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as interrupt:
        model.predict(noise[0][:80_000])
    assert interrupt.traceback[-1].name == "answer"
    # These queries are one batch, which would be counted had it run to its end.
    assert model._model.usage == (0, 0)
    assert model.kneighbors(noise[0][7:8])[1] == [[7]]


@pytest.fixture
def terminal():
    import pty

    ours, theirs = pty.openpty()
    yield ours, theirs
    os.close(ours)
    os.close(theirs)


@linux_only
def test_long_work_shows_progress_on_a_terminal_and_stops_at_ctrl_c(noise, terminal):
    import select

    # Unless it is cancelled, this takes hours.
    command = [*COMMAND, "mnist", "-t", "elastic", "-k", "100000", "-d", write_idx(noise * 2)]
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal[1], env=env) as process:
        shown = b""
        while b"%" not in shown and select.select([terminal[0]], [], [], 60)[0]:
            shown += os.read(terminal[0], 4096)
        process.send_signal(signal.SIGINT)
        try:
            assert (process.wait(60), process.stdout.read()) == (130, b"")
        finally:
            process.kill()
    assert b"Classifying" in shown


@linux_only
def test_ctrl_c_stops_a_wait_for_input():
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than a pipe holds, so the command is reading once this returns.
        process.stdin.write(b"\n" * 2**22)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


@linux_only
@pytest.mark.parametrize("arguments", [[], ["text"]])
def test_no_input_at_a_terminal_shows_the_help(arguments, terminal):
    shown = subprocess.check_output([*COMMAND, *arguments], stdin=terminal[1], timeout=60)
    assert shown.startswith(b"Usage: digits-knn")


@pytest.mark.parametrize("command", ["", "text", "mnist", "predict", "compare", "convert"])
def test_help_has_examples(command):
    assert "Examples:" in output(*command.split(), "-h") == output(*command.split(), "--help")


@linux_only
def test_a_closed_pipe_ends_quietly_and_a_full_disk_does_not():
    pipe = subprocess.PIPE
    with subprocess.Popen([*COMMAND, "mnist", "-v"], stdout=pipe, stderr=pipe) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    with open("/dev/full", "w") as full:
        result = subprocess.run([*COMMAND, "mnist", "-n", "1"], stdout=full, stderr=pipe)
    assert result.returncode == 1
    assert result.stderr == b"digits-knn: standard output: No space left on device\n"


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_predict(mnist):
    model = KNNClassifier().fit(*mnist[:2])
    expected = model.predict(mnist[2][:2000])
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(model.predict(mnist[2][:2000]), expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_threads_share_a_model(mnist):
    batches = np.split(mnist[2][:4800], 8)
    with ThreadPoolExecutor(4) as pool:
        found = np.concatenate(list(pool.map(KNNClassifier().fit(*mnist[:2]).predict, batches)))
    assert_array_equal(found, KNNClassifier().fit(*mnist[:2]).predict(mnist[2][:4800]))


def imported_by(*arguments, stdin=b""):
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(command, input=stdin, capture_output=True, check=True).stderr.decode()
    return {line.split("|")[-1].strip() for line in log.splitlines()}


def test_heavy_and_optional_modules_stay_unimported(few):
    text = (course_text(*few[:2]) + course_text(*few[2:])).encode()
    for modules in (imported_by(*COMMAND[1:], stdin=text), imported_by(*COMMAND[1:], "mnist")):
        assert "typer" in modules
        assert not modules & {"numpy", "PIL", "rich", "jinja2"}
    modules = imported_by(
        "-c", "import digits_knn as d; d.KNNClassifier(1).fit([[9]], [1]).predict([[9]])"
    )
    assert "numpy" in modules
    assert not modules & {"sklearn", "typer", "PIL"}


def cap_memory(megabytes=500):
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (megabytes * 2**20,) * 2)


IMAGE = np.zeros((1, 28, 28), np.uint8)
TOO_MUCH = {
    "past the limit of 50000000": lambda: (
        course_text(IMAGE, [0]).replace("1", str(10**12)).encode()
    ),
    "ends after 1 of the 40000000": lambda: (
        course_text(IMAGE, [0]).replace("1", "40000000").encode()
    ),
    "past the limit of 32 GiB": lambda: idx_bytes(IMAGE, (10**7, 256, 256)),
    "cut short": lambda: gzip.compress(idx_bytes(IMAGE, (10**7, 28, 28))),
    "holds more than": lambda: gzip.compress(idx_bytes(IMAGE)) + gzip.compress(bytes(10**7)) * 500,
    "row is too long": lambda: gzip.compress(b"1," * 10**7) * 500,
    "outside the limit": lambda: b"1," * 257**2 + b"1",
    "not enough memory": lambda: (
        gzip.compress(idx_bytes(IMAGE, (10**6 + 1, 28, 28)))
        + gzip.compress(bytes(784 * 10**4)) * 100
    ),
}


@linux_only
@pytest.mark.parametrize("cause", TOO_MUCH)
def test_too_much_is_refused_under_a_memory_cap(cause):
    Path("input").write_bytes(TOO_MUCH[cause]())
    assert cause in refusal("mnist", "--train", "input", preexec_fn=cap_memory)


@linux_only
@pytest.mark.parametrize("megabytes", [100, 130, 160, 220, 300, 400])
@pytest.mark.parametrize(
    "arguments",
    ["-t binary -n 300 -k 60000", "-t elastic -n 600", "-d data -n 600", "-d data -t sum"],
)
def test_running_out_of_memory_gives_a_message(arguments, megabytes):
    images = np.random.default_rng(0).integers(
        0, 256, (5_000_000 * ("-d" in arguments), 2, 2), np.uint8
    )
    write_idx([images, images[:, 0, 0], images[:600], images[:600, 0, 0]])
    result = run("mnist", *arguments.split(), preexec_fn=partial(cap_memory, megabytes))
    is_refused = result.stderr.count(b"\n") == 1 and b"not enough memory" in result.stderr
    assert result.returncode == is_refused, result.stderr


@linux_only
def test_negative_n_jobs_counts_the_cores_that_may_be_used(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert threads_for(-2) == 1
    finally:
        os.sched_setaffinity(0, allowed)


@linux_only
def test_no_distance_matrix_is_held():
    # 1,500 x 60,000 neighbours would take 720 MB.
    line = output("mnist", "-t", "scale7", "-k", 60_000, "-n", 1500, "-j", 2, preexec_fn=cap_memory)
    assert line.startswith("scale7 60000 1500 ")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates an x86 CPU")
@pytest.mark.parametrize(("cpu", "backend"), [("Nehalem", "portable"), ("Haswell", "avx2")])
def test_older_cpus_give_the_same(cpu, backend):
    emulator = shutil.which("qemu-x86_64") or pytest.skip("qemu-user is not installed")
    used, found = digest_of(["binary", "scale2", "elastic"], [emulator, "-cpu", cpu])
    assert used == backend
    assert found == digest_of(["binary", "scale2", "elastic"])[1]
