"""Measurements that are bounded by time, and the Markdown tables that show them."""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor

Call = Callable[[], object]

FEWEST_CALLS = 3


def timed(calls: Iterable[Call], seconds: float) -> list[float]:
    """Microseconds for each call, until the time is up. Preparing a call is not timed."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    for call in calls:
        started = time.perf_counter()
        call()
        ended = time.perf_counter()
        times.append((ended - started) * 1e6)
        if ended > deadline and len(times) >= FEWEST_CALLS:
            break
    return times


def quantile(times: Sequence[float], share: float) -> float:
    """With too few times for that share, the longest."""
    return sorted(times)[int(len(times) * share)]


def start_as_child() -> None:
    """Keeps this process's chatter out of the tables, and ends it if its parent is killed."""
    os.dup2(2, 1)

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def own_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), start_as_child)


def cause(error: BaseException) -> str:
    """An error, short enough for a cell."""
    return " ".join(f"failed: {type(error).__name__}: {error}".replace("|", "/").split())[:200]


def shown(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(shown, cells)), "|", flush=True)


def table(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)
