"""Timing contenders in turn, and printing tables of ratios."""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context

THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
# Lets the last contender's worker threads stop spinning.
PAUSE = 0.15
ROUNDS = 5
# A contender this many times slower than the best peer is not run again.
HOPELESS = 1.5
# Nor, after its second run, is one that takes this many seconds.
SLOW = 1.0


class Apart(partial):
    """A contender that runs in a second process, away from this one's thread pools."""


def import_peers():
    """Importing is not part of any peer's time."""
    if find_spec("sklearnex"):
        import_module("sklearnex.neighbors")


@cache
def second_process():
    return ProcessPoolExecutor(1, get_context("spawn"), import_peers)


def timed(contender):
    if isinstance(contender, Apart):
        return second_process().submit(timed, partial(contender.func, *contender.args)).result()
    time.sleep(PAUSE)
    start = time.perf_counter()
    result = contender()
    return time.perf_counter() - start, result


def race(ours, peers, check=None, rounds=ROUNDS):
    """Each contender's best time. `check(our result, a peer's)` is called once for each peer."""
    best, results = {}, {}
    running = {"ours": ours, **peers}
    for number in range(rounds):
        for name, contender in running.items():
            seconds, results[name] = timed(contender)
            best[name] = min(seconds, best.get(name, seconds))
        limit = max(0.5, HOPELESS * min((best[name] for name in peers), default=0))
        limit = min(limit, SLOW) if number else limit
        running = {n: c for n, c in running.items() if n == "ours" or best[n] <= limit}
    for name in peers if check else ():
        check(results["ours"], results[name])
    return best.pop("ours"), best


def duration(seconds):
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.2f} s"


def header(*titles):
    print(f"\n| {' | '.join(titles)} |\n|{'---|' * len(titles)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def race_header():
    header("Work", "digits-knn", "Fastest peer", "Ratio", "Next peers")


def race_row(work, ours, peers):
    (name, fastest), *others = sorted(peers.items(), key=lambda peer: peer[1])
    rest = "; ".join(f"{other} {seconds / ours:.3g}x" for other, seconds in others[:2])
    row(work, duration(ours), f"{name}, {duration(fastest)}", f"**{fastest / ours:.3g}x**", rest)
