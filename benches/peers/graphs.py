"""Bare graph libraries at their best: no mask, no text to fetch, and one call for all queries."""

from pathlib import Path
from typing import Any

from .data import EF_CONSTRUCTION, THREADS, Data, K, M, Vectors


class Faiss:
    def __init__(self, layout: str, metric: str) -> None:
        import faiss

        self.faiss, self.layout, self.metric = faiss, layout, getattr(faiss, metric)

    def build(self, data: Data, folder: Path) -> None:
        self.faiss.omp_set_num_threads(THREADS)
        layout = f"HNSW{M},{self.layout}"
        self.index: Any = self.faiss.index_factory(data.passages.shape[1], layout, self.metric)
        self.index.hnsw.efConstruction = EF_CONSTRUCTION
        self.index.train(data.passages)
        self.index.add(data.passages)

    def save(self, folder: Path) -> None:
        self.faiss.write_index(self.index, str(folder / "index"))

    def open(self, data: Data, folder: Path) -> None:
        self.faiss.omp_set_num_threads(1)
        self.index = self.faiss.read_index(str(folder / "index"))

    def batch(self, queries: Vectors, ef: int) -> Any:
        self.index.hnsw.efSearch = ef
        return self.index.search(queries, K)[1]


class Hnswlib:
    def __init__(self) -> None:
        import hnswlib

        self.new = hnswlib.Index

    def build(self, data: Data, folder: Path) -> None:
        self.index = self.new("ip", data.passages.shape[1])
        self.index.init_index(len(data.passages), M=M, ef_construction=EF_CONSTRUCTION)
        self.index.add_items(data.passages, num_threads=THREADS)

    def save(self, folder: Path) -> None:
        self.index.save_index(str(folder / "index"))

    def open(self, data: Data, folder: Path) -> None:
        self.index = self.new("ip", data.passages.shape[1])
        self.index.load_index(str(folder / "index"))

    def batch(self, queries: Vectors, ef: int) -> Any:
        self.index.set_ef(ef)
        return self.index.knn_query(queries, K, num_threads=1)[0]


class USearch:
    def __init__(self, dtype: str, metric: str) -> None:
        from usearch.index import Index

        self.new: Any = Index
        self.options = {"dtype": dtype, "metric": metric, "connectivity": M}

    def build(self, data: Data, folder: Path) -> None:
        width = data.passages.shape[1]
        self.index = self.new(ndim=width, expansion_add=EF_CONSTRUCTION, **self.options)
        self.index.add(None, data.passages, threads=THREADS)

    def save(self, folder: Path) -> None:
        self.index.save(str(folder / "index"))

    def open(self, data: Data, folder: Path) -> None:
        self.index = self.new.restore(str(folder / "index"))

    def batch(self, queries: Vectors, ef: int) -> Any:
        self.index.expansion_search = ef
        return self.index.search(queries, K, threads=1).keys
