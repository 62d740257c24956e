"""Lazaretto's Python package as one more contestant. Its calls are whole, governed recalls."""

from pathlib import Path

from .data import Data, K, Rows, Vectors, lot

POLICY = "{recall: {min_similarity: 0.15}, write: {rate: {outside: null, inside: null}}}"
DEFAULT, EXACT = EFFORTS = (0, 1)


class Ours:
    def open(self, data: Data, folder: Path) -> None:
        from lazaretto import Lazaretto

        self.memory = Lazaretto(folder, embedder=f"external:{data.passages.shape[1]}")
        self.exact = False
        self.ids: dict[int, str] = {}

    def build(self, data: Data, folder: Path) -> None:
        self.open(data, folder)
        self.memory.set_policy(POLICY)
        self.memory.remember_many(
            (
                {"text": text, "ref": str(row), "meta": {"lot": lot(row)}}
                for row, text in enumerate(data.texts)
            ),
            vectors=data.passages,
            channel="document",
            source="corpus",
        )
        self.memory.settle()

    def save(self, folder: Path) -> None:
        self.memory.close()

    def open_to_write(self, data: Data, folder: Path) -> None:
        self.open(data, folder)
        self.hide(0)

    def tune(self, effort: int) -> None:
        """A request has no ef, so there are only two efforts."""
        self.exact = effort == EXACT

    def hide(self, hidden: int) -> None:
        """Leaves just the first `hidden` lots in quarantine."""
        for hold in self.memory.holds():
            self.memory.restore(hold.id)
        before = None
        while not self.ids or before:
            page = self.memory.list(limit=10_000, before=before)
            self.ids |= {int(it.ref): it.id for it in page.records if it.ref}
            before = page.next
        if hidden:
            ids = [id for row, id in self.ids.items() if lot(row) < hidden]
            self.memory.quarantine(ids, reason="a benchmark")
        self.memory.settle()

    def vector(self, vector: Vectors, only: str | None = None) -> Rows:
        """Raw, since the gates would change the ranking that is judged."""
        reply = self.memory.recall(
            "", vector=vector, mode="vector", raw=True, k=K, exact=self.exact, where=only
        )
        return [int(hit.ref or -1) for hit in reply.hits]

    def filtered(self, vector: Vectors, hidden: int) -> Rows:
        return self.vector(vector, f"meta.lot >= {hidden}")

    def text(self, query: str) -> list[str]:
        return [hit.text for hit in self.memory.recall(query, mode="text").hits]

    def hybrid(self, query: str, vector: Vectors) -> list[str]:
        return [hit.text for hit in self.memory.recall(query, vector=vector).hits]

    def write(self, row: int, text: str, vector: Vectors) -> None:
        self.memory.remember(text, vector=vector)

    def remove(self, row: int) -> None:
        self.memory.quarantine(self.ids[row], reason="a benchmark")
