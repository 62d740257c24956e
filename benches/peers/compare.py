"""Times Lazaretto beside faiss, hnswlib, Tantivy and a bare sync, taking turns in one run.

Vector peers get their best case: no mask, no text to fetch, one batched call for all queries, and
the smallest ef that reaches the recall. Every figure is the median of several rounds.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import faiss
import hnswlib
import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Rows = NDArray[np.int64]
Figures = dict[str, float]

K = 10
M = 16
EF_CONSTRUCTION = 100
RECALL = 0.98
ROUNDS = 7
THREADS = os.cpu_count() or 1


class Ours:
    """The `speed` program, which answers each command with a line of JSON."""

    def __init__(self, program: Path, corpus: Path) -> None:
        self.process = subprocess.Popen(
            [program, corpus], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.loaded = self.reply()

    def reply(self) -> Figures:
        assert self.process.stdout
        figures: Figures = json.loads(self.process.stdout.readline())
        return figures

    def ask(self, command: str) -> Figures:
        print(command, file=self.process.stdin, flush=True)
        return self.reply()


@dataclass
class Peer:
    name: str
    build_seconds: float
    search: Callable[[Vectors, int], Rows]


def build_faiss(name: str, layout: str, metric: int, passages: Vectors) -> Peer:
    index = faiss.index_factory(passages.shape[1], layout, metric)
    assert isinstance(index, faiss.IndexHNSW)
    index.hnsw.efConstruction = EF_CONSTRUCTION
    faiss.omp_set_num_threads(THREADS)
    started = time.perf_counter()
    index.train(passages)
    index.add(passages)

    def search(queries: Vectors, ef: int) -> Rows:
        faiss.omp_set_num_threads(1)
        index.hnsw.efSearch = ef
        return np.asarray(index.search(queries, K)[1], dtype=np.int64)

    return Peer(name, time.perf_counter() - started, search)


def build_hnswlib(passages: Vectors) -> Peer:
    index = hnswlib.Index("ip", passages.shape[1])
    index.init_index(len(passages), M=M, ef_construction=EF_CONSTRUCTION)
    started = time.perf_counter()
    index.add_items(passages, num_threads=THREADS)

    def search(queries: Vectors, ef: int) -> Rows:
        index.set_ef(ef)
        return np.asarray(index.knn_query(queries, K, num_threads=1)[0], dtype=np.int64)

    return Peer("hnswlib", time.perf_counter() - started, search)


def smallest_ef(peer: Peer, queries: Vectors, truth: Rows) -> tuple[int, float]:
    """The first ef that reaches the recall, in steps of 5%, or the last one tried."""
    for ef in (round(24 * 1.05**step) for step in range(80)):
        found = peer.search(queries, ef)
        recall = float((found[:, :, None] == truth[:, None, :]).sum()) / truth.size
        if recall >= RECALL:
            break
    return ef, recall


def time_peer(peer: Peer, queries: Vectors, ef: int) -> Figures:
    started = time.perf_counter()
    peer.search(queries, ef)
    return {"us": (time.perf_counter() - started) * 1e6 / len(queries)}


def take_turns(measures: dict[str, Callable[[], Figures]]) -> dict[str, Figures]:
    rounds = [{name: measure() for name, measure in measures.items()} for _ in range(ROUNDS)]
    return {
        name: {key: statistics.median(it[name][key] for it in rounds) for key in figures}
        for name, figures in rounds[0].items()
    }


def table(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def shown(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.0f}" if cell >= 100 else f"{cell:.3g}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(shown, cells)), "|")


def compare_vectors(ours: Ours, corpus: Path) -> None:
    passages, queries = np.load(corpus / "passages.npy"), np.load(corpus / "queries.npy")
    truth = faiss.knn(queries, passages, K, faiss.METRIC_INNER_PRODUCT)[1]
    peers = [
        build_faiss("faiss HNSW-SQ8, L2", f"HNSW{M},SQ8", faiss.METRIC_L2, passages),
        build_faiss("faiss HNSW-SQ8, dot", f"HNSW{M},SQ8", faiss.METRIC_INNER_PRODUCT, passages),
        build_faiss("faiss HNSW-flat", f"HNSW{M},Flat", faiss.METRIC_INNER_PRODUCT, passages),
        build_hnswlib(passages),
    ]
    tuned = {peer.name: smallest_ef(peer, queries, truth) for peer in peers}
    times = take_turns(
        {peer.name: partial(time_peer, peer, queries, tuned[peer.name][0]) for peer in peers}
        | {"ours": partial(ours.ask, "recall vector raw")}
    )
    search, build = times["ours"]["search_us"], ours.loaded["graph_s"]
    table("vector search", "recall", "µs", "times ours", "graph build, s", "times ours")
    row("Lazaretto, 1% masked", ours.ask("accuracy")["recall"], search, "", build, "")
    for peer in peers:
        (ef, recall), took, built = tuned[peer.name], times[peer.name]["us"], peer.build_seconds
        row(f"{peer.name}, ef {ef}", recall, took, took / search, built, built / build)


def compare_text(ours: Ours) -> None:
    times = take_turns({it: partial(ours.ask, it) for it in ("recall text raw", "tantivy")})
    search, peer = times["recall text raw"]["search_us"], times["tantivy"]["us"]
    table("text search", "µs", "times ours")
    row("Lazaretto, 1% masked", search, "")
    row("Tantivy", peer, peer / search)


def compare_gates(ours: Ours) -> None:
    table("whole recall", "raw, µs", "governed, µs", "governed p99", "times raw")
    for mode in ("hybrid", "text", "vector"):
        ways = ("raw", "governed")
        raw, governed = take_turns(
            {it: partial(ours.ask, f"recall {mode} {it}") for it in ways}
        ).values()
        row(mode, raw["us"], governed["us"], governed["p99"], governed["us"] / raw["us"])


def compare_masks(ours: Ours) -> None:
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


def compare_syncs(ours: Ours) -> None:
    table("durable change", "mean, µs", "p50", "p99", "bare sync, µs", "times that")
    for work in ("write", "quarantine record", "quarantine source"):
        bare, took = take_turns({it: partial(ours.ask, it) for it in ("sync", work)}).values()
        row(work, took["us"], took["p50"], took["p99"], bare["us"], took["us"] / bare["us"])
        ours.ask("mask 0")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that benches/corpus.py built")
    parser.add_argument("--program", type=Path, default=Path("target/release/speed"))
    arguments = parser.parse_args()
    ours = Ours(arguments.program, arguments.corpus)
    records, size = ours.loaded["records"], ours.loaded["bytes"]
    print(f"{records} records, imported in {ours.loaded['import_s']:.2f} s;", end=" ")
    print(f"{size / records:.0f} bytes each")
    ours.ask("mask 0.01")
    compare_vectors(ours, arguments.corpus)
    compare_text(ours)
    compare_gates(ours)
    compare_masks(ours)
    compare_syncs(ours)
    ours.process.communicate()


if __name__ == "__main__":
    main()
