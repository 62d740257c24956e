"""Embedded vector databases, called from Python one query at a time.

`vector` and `filtered` give rows. `text` and `hybrid` give texts, as a recall does. A hybrid query
fuses only ten hits from each side, which is the least that a peer can do.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .data import EF_CONSTRUCTION, THREADS, Data, K, M, Rows, Vectors, lot

RESCORED = 1.5
RRF = 60


class Qdrant:
    """One segment, int8 codes in memory with rescoring, and BM25 as sparse vectors."""

    def __init__(self) -> None:
        import qdrant_edge

        self.api: Any = qdrant_edge
        self.bm25 = self.api.Bm25(self.api.Bm25Config(language="english", avg_len=20))

    def point(self, row: int, text: str, vector: Vectors) -> Any:
        vectors = {"dense": vector.tolist(), "words": self.bm25.embed_document(text)}
        return self.api.Point(row, vectors, {"text": text, "lot": lot(row)})

    def build(self, data: Data, folder: Path) -> None:
        api, change = self.api, self.api.UpdateOperation
        config = api.EdgeConfig(
            vectors={"dense": api.EdgeVectorParams(data.passages.shape[1], api.Distance.Dot)},
            sparse_vectors={"words": api.EdgeSparseVectorParams(modifier=api.Modifier.Idf)},
            on_disk_payload=False,
            hnsw_config=api.HnswIndexConfig(M, EF_CONSTRUCTION, 10_000, THREADS),
            quantization_config=api.ScalarQuantizationConfig(api.ScalarType.Int8, always_ram=True),
            optimizers=api.EdgeOptimizersConfig(
                default_segment_number=1, max_segment_size=10**8, indexing_threshold=1
            ),
            max_search_threads=1,
        )
        self.shard = api.EdgeShard.create(str(folder), config)
        self.shard.update(change.create_field_index("lot", api.PayloadSchemaType.Integer))
        for rows in data.batches():
            points = [self.point(row, data.texts[row], data.passages[row]) for row in rows]
            self.shard.update(change.upsert_points(points))
        self.shard.optimize()

    def save(self, folder: Path) -> None:
        self.shard.close()

    def open(self, data: Data, folder: Path) -> None:
        self.shard = self.api.EdgeShard.load(str(folder))

    def tune(self, ef: int) -> None:
        rescoring = self.api.QuantizationSearchParams(rescore=True, oversampling=RESCORED)
        self.params = self.api.SearchParams(hnsw_ef=ef, quantization=rescoring)

    def near(self, vector: Vectors) -> Mapping[str, Any]:
        return {"query": self.api.Query.Nearest(vector.tolist(), "dense"), "params": self.params}

    def matching(self, query: str) -> Any:
        return self.api.Query.Nearest(self.bm25.embed_query(query), "words")

    def texts(self, **request: Any) -> list[str]:
        hits = self.shard.query(self.api.QueryRequest(K, with_payload=True, **request))
        return [hit.payload["text"] for hit in hits]

    def vector(self, vector: Vectors, only: Any = None) -> Rows:
        request = self.api.QueryRequest(K, filter=only, with_payload=False, **self.near(vector))
        return [hit.id for hit in self.shard.query(request)]

    def filtered(self, vector: Vectors, hidden: int) -> Rows:
        shown = self.api.FieldCondition("lot", range=self.api.RangeFloat(gte=hidden))
        return self.vector(vector, self.api.Filter(must=[shown]))

    def text(self, query: str) -> list[str]:
        return self.texts(query=self.matching(query))

    def hybrid(self, query: str, vector: Vectors) -> list[str]:
        side = self.api.Prefetch
        sides = [side(K, **self.near(vector)), side(K, self.matching(query))]
        return self.texts(query=self.api.Fusion.Rrf(RRF), prefetches=sides)

    def write(self, row: int, text: str, vector: Vectors) -> None:
        self.shard.update(self.api.UpdateOperation.upsert_points([self.point(row, text, vector)]))
        self.shard.flush()

    def remove(self, row: int) -> None:
        self.shard.update(self.api.UpdateOperation.delete_points([row]))
        self.shard.flush()


class Zvec:
    """Int8 codes in one arena with rescoring, and its fast path for read-only collections."""

    def __init__(self) -> None:
        import zvec

        self.api: Any = zvec
        self.api.init(query_threads=1, optimize_threads=THREADS)

    def document(self, row: int, text: str, vector: Vectors) -> Any:
        fields = {"text": text, "lot": lot(row)}
        return self.api.Doc(str(row), vectors={"dense": vector.tolist()}, fields=fields)

    def build(self, data: Data, folder: Path) -> None:
        api, kind = self.api, self.api.DataType
        words = api.FtsIndexParam(filters=["lowercase", "stemmer"])
        graph = api.HnswIndexParam(
            api.MetricType.IP, M, EF_CONSTRUCTION, api.QuantizeType.INT8, use_contiguous_memory=True
        )
        fields = [
            api.FieldSchema("text", kind.STRING, index_param=words),
            api.FieldSchema("lot", kind.INT32, index_param=api.InvertIndexParam(True)),
        ]
        dense = api.VectorSchema("dense", kind.VECTOR_FP32, data.passages.shape[1], graph)
        schema = api.CollectionSchema("passages", fields, dense)
        self.collection = api.create_and_open(str(folder / "index"), schema)
        for rows in data.batches():
            documents = [self.document(row, data.texts[row], data.passages[row]) for row in rows]
            self.collection.insert(documents)
        self.collection.optimize()

    def save(self, folder: Path) -> None:
        self.collection.close()

    def open(self, data: Data, folder: Path, read_only: bool = True) -> None:
        option = self.api.CollectionOption(read_only=read_only)
        self.collection = self.api.open(str(folder / "index"), option)

    def open_to_write(self, data: Data, folder: Path) -> None:
        self.open(data, folder, read_only=False)

    def tune(self, ef: int) -> None:
        self.params = self.api.HnswQueryParam(ef, is_using_refiner=True, scale_factor=RESCORED)

    def near(self, vector: Vectors) -> Any:
        return self.api.Query("dense", vector=vector, param=self.params)

    def matching(self, query: str) -> Any:
        return self.api.Query("text", fts=self.api.Fts(match_string=query))

    def texts(self, queries: Any, reranker: Any = None) -> list[str]:
        hits = self.collection.query(queries, topk=K, output_fields=["text"], reranker=reranker)
        return [hit.fields["text"] for hit in hits]

    def vector(self, vector: Vectors, only: str | None = None) -> Any:
        return self.collection.query_internal_ids(self.near(vector), topk=K, filter=only)

    def filtered(self, vector: Vectors, hidden: int) -> Any:
        return self.vector(vector, f"lot >= {hidden}")

    def text(self, query: str) -> list[str]:
        return self.texts(self.matching(query))

    def hybrid(self, query: str, vector: Vectors) -> list[str]:
        return self.texts([self.near(vector), self.matching(query)], self.api.RrfReRanker(RRF))

    def write(self, row: int, text: str, vector: Vectors) -> None:
        assert self.collection.insert(self.document(row, text, vector)).ok()
        self.collection.flush()

    def remove(self, row: int) -> None:
        assert self.collection.delete(str(row)).ok()
        self.collection.flush()


class Lance:
    """One partition of HNSW over 8-bit codes, with rescoring and indexes on what is filtered."""

    def __init__(self) -> None:
        import lancedb.index
        import pyarrow

        self.api: Any = lancedb
        self.arrow = pyarrow

    def columns(self, rows: range, texts: list[str], vectors: Vectors) -> Any:
        dense = self.arrow.FixedSizeListArray.from_arrays(np.ravel(vectors), vectors.shape[1])
        lots = [lot(row) for row in rows]
        return self.arrow.table({"row": list(rows), "lot": lots, "text": texts, "vector": dense})

    def build(self, data: Data, folder: Path) -> None:
        index, rows = self.api.index, range(len(data.texts))
        columns = self.columns(rows, data.texts, data.passages)
        table = self.api.connect(folder).create_table("passages", columns)
        graph = index.HnswSq("l2", num_partitions=1, m=M, ef_construction=EF_CONSTRUCTION)
        table.create_index("vector", config=graph)
        table.create_index("text", config=index.FTS(stem=True, remove_stop_words=True))
        for column in ("row", "lot"):
            table.create_index(column, config=index.BTree())

    def open(self, data: Data, folder: Path) -> None:
        self.table = self.api.connect(folder).open_table("passages")

    def tune(self, ef: int) -> None:
        self.ef = ef

    def tuned(self, search: Any) -> Any:
        """`refine_factor` is a whole number, and ef must cover the rows that it rescores."""
        return search.limit(K).nprobes(1).ef(max(self.ef, 2 * K)).refine_factor(2)

    def vector(self, vector: Vectors, only: str | None = None) -> Any:
        search = self.tuned(self.table.search(vector)).select(["row", "_distance"])
        return (search.where(only) if only else search).to_arrow()["row"].to_pylist()

    def filtered(self, vector: Vectors, hidden: int) -> Any:
        return self.vector(vector, f"lot >= {hidden}")

    def text(self, query: str) -> Any:
        search = self.table.search(query, query_type="fts").limit(K).select(["text", "_score"])
        return search.to_arrow()["text"].to_pylist()

    def hybrid(self, query: str, vector: Vectors) -> Any:
        search = self.table.search(query_type="hybrid").vector(vector).text(query)
        return self.tuned(search).select(["text"]).to_arrow()["text"].to_pylist()

    def write(self, row: int, text: str, vector: Vectors) -> None:
        self.table.add(self.columns(range(row, row + 1), [text], vector[None]))

    def remove(self, row: int) -> None:
        self.table.delete(f"`row` = {row}")


class Chroma:
    """It has no quantisation, and ranks by text only in its hosted service."""

    def __init__(self) -> None:
        import chromadb

        self.api: Any = chromadb

    def connect(self, folder: Path) -> None:
        settings = self.api.Settings(anonymized_telemetry=False)
        self.folder, self.client = folder, self.api.PersistentClient(folder, settings)

    def add(self, rows: range, texts: list[str], vectors: Vectors) -> None:
        lots = [{"lot": lot(row)} for row in rows]
        self.collection.add(list(map(str, rows)), np.array(vectors), lots, texts)

    def build(self, data: Data, folder: Path) -> None:
        self.connect(folder)
        graph = {"space": "ip", "max_neighbors": M, "ef_construction": EF_CONSTRUCTION}
        self.collection: Any = self.client.create_collection(
            "passages", configuration={"hnsw": graph}, embedding_function=None
        )
        for rows in data.batches():
            span = slice(rows.start, rows.stop)
            self.add(rows, data.texts[span], data.passages[span])

    def save(self, folder: Path) -> None:
        self.client.close()

    def open(self, data: Data, folder: Path) -> None:
        self.connect(folder)
        self.collection = self.client.get_collection("passages", embedding_function=None)

    def tune(self, ef: int) -> None:
        """A graph that is loaded keeps its ef, so this reopens it."""
        self.collection.modify(configuration={"hnsw": {"ef_search": ef}})
        self.client.close()
        self.connect(self.folder)
        self.collection = self.client.get_collection("passages", embedding_function=None)

    def vector(self, vector: Vectors, only: Any = None) -> Rows:
        found = self.collection.query(vector, n_results=K, where=only, include=[])
        return list(map(int, found["ids"][0]))

    def filtered(self, vector: Vectors, hidden: int) -> Rows:
        return self.vector(vector, {"lot": {"$gte": hidden}})

    def write(self, row: int, text: str, vector: Vectors) -> None:
        self.add(range(row, row + 1), [text], vector[None])

    def remove(self, row: int) -> None:
        self.collection.delete([str(row)])
