"""Text engines from Python, with stemming and without positions, and the cost of a bare sync."""

import os
import sqlite3
from pathlib import Path
from typing import Any

from .data import Data, K, Vectors


class Tantivy:
    """One segment, and no count of the matches, so that block-max pruning applies."""

    def __init__(self) -> None:
        import tantivy

        self.api: Any = tantivy

    def build(self, data: Data, folder: Path) -> None:
        schema = self.api.SchemaBuilder()
        schema.add_text_field("text", stored=True, tokenizer_name="en_stem", index_option="freq")
        schema.add_integer_field("row", indexed=True)
        writer = self.api.Index(schema.build(), str(folder)).writer(2_000_000_000, 1)
        for row, text in enumerate(data.texts):
            writer.add_document(self.api.Document(text=text, row=row))
        writer.commit()
        writer.wait_merging_threads()

    def open(self, data: Data, folder: Path) -> None:
        self.index = self.api.Index.open(str(folder))
        self.searcher = self.index.searcher()

    def open_to_write(self, data: Data, folder: Path) -> None:
        self.open(data, folder)
        self.writer = self.index.writer(15_000_000, 1)

    def text(self, query: str) -> list[str]:
        found = self.searcher.search(self.index.parse_query(query, ["text"]), K, count=False)
        return [self.searcher.doc(address)["text"][0] for _, address in found.hits]

    def write(self, row: int, text: str, vector: Vectors) -> None:
        self.writer.add_document(self.api.Document(text=text, row=row))
        self.writer.commit()

    def remove(self, row: int) -> None:
        self.writer.delete_documents_by_query(self.index.parse_query(f"row:{row}"))
        self.writer.commit()


class Sqlite:
    """Merged into one tree and mapped. Each write is a transaction, synced to its log.

    It keeps positions, since BM25 without them has to tokenize each match again.
    """

    def open(self, data: Data, folder: Path) -> None:
        self.database = sqlite3.connect(folder / "index", isolation_level=None)
        self.database.executescript(
            "pragma journal_mode = wal; pragma synchronous = full; pragma mmap_size = 2000000000"
        )

    def build(self, data: Data, folder: Path) -> None:
        self.open(data, folder)
        run = self.database.execute
        run("create virtual table passages using fts5(text, tokenize = 'porter unicode61')")
        run("begin")
        for row, text in enumerate(data.texts):
            self.write(row, text, data.vectors[0])
        run("insert into passages(passages) values ('optimize')")
        run("commit")

    def save(self, folder: Path) -> None:
        self.database.close()

    def text(self, query: str) -> list[str]:
        select = "select text from passages where passages match ? order by rank limit ?"
        return [text for (text,) in self.database.execute(select, (query.replace(" ", " OR "), K))]

    def write(self, row: int, text: str, vector: Vectors) -> None:
        self.database.execute("insert into passages(rowid, text) values (?, ?)", (row, text))

    def remove(self, row: int) -> None:
        self.database.execute("delete from passages where rowid = ?", (row,))


class BareSync:
    """The least that a durable change can cost: an append and an `fdatasync`."""

    def build(self, data: Data, folder: Path) -> None:
        (folder / "log").touch()

    def open(self, data: Data, folder: Path) -> None:
        self.log = os.open(folder / "log", os.O_WRONLY | os.O_APPEND)

    def write(self, row: int, text: str, vector: Vectors) -> None:
        self.remove(row)

    def remove(self, row: int) -> None:
        os.write(self.log, bytes(1200))
        os.fdatasync(self.log)
