"""Contestants as the tables see them. One that fails keeps its row, which gives the cause."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..timing import cause, own_process, row
from .worker import Curve, home, serve


class Contestant:
    def __init__(self, name: str, corpus: Path, rebuild: bool) -> None:
        self.name, self.corpus, self.process = name, corpus, own_process()
        self.failure: str | None = None
        self.built: dict[str, Any] = self.ask("prepare", rebuild) or {}
        self.broken = self.failure

    @property
    def curve(self) -> Curve:
        return [(ef, recall) for ef, recall in self.built.get("curve", [])]

    def ask(self, method: str, *arguments: object) -> Any:
        """`None` once it has failed, until that is reported."""
        if self.failure is None:
            try:
                return self.process.submit(
                    serve, self.name, self.corpus, method, *arguments
                ).result()
            except RuntimeError as error:
                self.failure = cause(error).replace("RuntimeError: ", "", 1)
        return None

    def close(self) -> None:
        self.process.shutdown()
        shutil.rmtree(home(self.name, self.corpus) / "copy", ignore_errors=True)


def report(contestants: Iterable[Contestant], cells: Callable[[Contestant], Iterable[Any]]) -> None:
    """A row for each. Whoever failed in this table is tried again in the next."""
    for it in contestants:
        if it.failure:
            row(it.name, it.failure)
            it.failure = it.broken
        else:
            row(it.name, *cells(it))
