"""Our Rust API beside graph libraries, Tantivy and a bare sync. Times are medians of rounds."""

import json
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..timing import cause, row, table
from .contestants import Contestant
from .data import RECALL, THREADS, Data, recall
from .plot import Curves
from .worker import OURS, Curve, tuned

Figures = dict[str, Any]

ROUNDS = 7


class Speed:
    """The `speed` program, which answers each command with a line of JSON."""

    def __init__(self, program: Path, corpus: Path, *flags: str) -> None:
        self.process = subprocess.Popen(
            [program, corpus, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.loaded = self.reply()

    def reply(self) -> Figures:
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise ChildProcessError(f"speed ended with status {self.process.wait()}")
        figures: Figures = json.loads(line)
        return figures

    def ask(self, command: str) -> Figures:
        print(command, file=self.process.stdin, flush=True)
        return self.reply()

    def close(self) -> None:
        self.process.communicate()


def take_turns(measures: dict[str, Callable[[], Figures]]) -> dict[str, Figures]:
    rounds = [{name: measure() for name, measure in measures.items()} for _ in range(ROUNDS)]
    return {
        name: {key: statistics.median(it[name][key] for it in rounds) for key in figures}
        for name, figures in rounds[0].items()
    }


class Graph:
    """A library that is built and tuned, and the way to time it at some ef."""

    def __init__(self, built: Figures, curve: Curve, time: Callable[[int], float]) -> None:
        self.built, self.curve, self.time = built, curve, time

    def at_goal(self) -> Figures:
        return {"us": self.time(self.curve[0][0])}


def python_graph(peer: Contestant) -> Graph:
    def time(ef: int) -> float:
        return float((peer.ask("batch", ef) or ["nan"])[0])

    return Graph(peer.built, peer.curve, time)


def rust_graph(speed: Speed, data: Data) -> Graph:
    built = {"s": speed.loaded["graph_s"]}
    curve = tuned(lambda ef: recall(speed.ask(str(ef))["rows"], data.truth()))
    return Graph(built, curve, lambda ef: float(speed.ask(str(ef))["us"]))


def compare_graphs(ours: Speed, graphs: dict[str, Graph]) -> list[tuple[float, float]]:
    """Gives our points for the plot. No build can be quicker than its CPU time over the threads."""
    times = take_turns(
        {name: graph.at_goal for name, graph in graphs.items()}
        | {OURS: partial(ours.ask, "recall vector raw")}
    )
    search, build = times[OURS]["search_us"], ours.loaded["graph_s"]
    builds = ("graph build, s", "times ours", "CPU s", "times ours, at least")
    table("vector search", "recall", "µs", "times ours", *builds)
    points = [(ours.ask("accuracy")["recall"], search), (1.0, ours.ask("exact")["search_us"])]
    row("Lazaretto, 1% masked", *points[0], "", build, "", "", "")
    row("Lazaretto, `exact`", *points[1], points[1][1] / search, "", "", "", "")
    for name, graph in graphs.items():
        (ef, found), took, wall = graph.curve[0], times[name]["us"], graph.built["s"]
        cpu = graph.built.get("cpu")
        ratio = took / search if found >= RECALL else "short of the recall"
        least = (cpu, cpu / THREADS / build) if cpu else ("", "")
        row(f"{name}, ef {ef}", found, took, ratio, wall, wall / build, *least)
    return points


def compare_vectors(
    ours: Speed, peers: list[Contestant], hnsw_rs: Callable[[], Speed] | None, data: Data
) -> Curves:
    graphs = {it.name: python_graph(it) for it in peers if not it.failure}
    failures, rust = {}, None
    try:
        if hnsw_rs:
            rust = hnsw_rs()
            graphs["hnsw_rs"] = rust_graph(rust, data)
    except OSError as error:
        failures["hnsw_rs"] = cause(error)
    points = compare_graphs(ours, graphs)
    for name, failure in (failures | {it.name: it.failure for it in peers if it.failure}).items():
        row(name, failure)
    curves = {
        name: [(found, graph.time(ef)) for ef, found in graph.curve]
        for name, graph in graphs.items()
    }
    if rust:
        rust.close()
    return {OURS: points} | curves


def compare_text(ours: Speed) -> None:
    times = take_turns({it: partial(ours.ask, it) for it in ("recall text raw", "tantivy")})
    search, peer = times["recall text raw"]["search_us"], times["tantivy"]["us"]
    table("text search", "µs", "times ours")
    row("Lazaretto, 1% masked", search, "")
    row("Tantivy", peer, peer / search)


def compare_gates(ours: Speed) -> None:
    table("whole recall", "raw, µs", "governed, µs", "governed p99", "times raw")
    for mode in ("hybrid", "text", "vector"):
        ways = ("raw", "governed")
        raw, governed = take_turns(
            {it: partial(ours.ask, f"recall {mode} {it}") for it in ways}
        ).values()
        row(mode, raw["us"], governed["us"], governed["p99"], governed["us"] / raw["us"])


def compare_masks(ours: Speed) -> None:
    table("masked", "recall", "vector search, µs", "text search, µs")
    for share in (0, 0.01, 0.5, 0.8, 0.9, 0.99, 0.999):
        ours.ask(f"mask {share}")
        modes = ("vector", "text")
        times = take_turns({it: partial(ours.ask, f"recall {it} raw") for it in modes})
        row(
            f"{share:.1%}",
            ours.ask("accuracy")["recall"],
            *(times[it]["search_us"] for it in modes),
        )
    nearest = ours.ask("nearest 20000")
    row("the nearest 20,000", nearest["recall"], nearest["search_us"], "")
    ours.ask("mask 0")


def compare_syncs(ours: Speed) -> None:
    table("durable change", "mean, µs", "p50", "p99", "bare sync, µs", "times that")
    for work in ("write", "quarantine record", "quarantine source"):
        bare, took = take_turns({it: partial(ours.ask, it) for it in ("sync", work)}).values()
        row(work, took["us"], took["p50"], took["p99"], bare["us"], took["us"] / bare["us"])
        ours.ask("mask 0")
