"""Times each feature through one interface. It runs in a fresh process, whose heap is its own."""

import json
import os
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPException
from itertools import count, islice
from pathlib import Path
from subprocess import SubprocessError
from typing import Any

import numpy as np

from lazaretto import LazarettoError

from ..timing import Call, cause, timed
from .cases import LOTS, SOURCE, TAGS, Case
from .interfaces import INTERFACES, Interface, Request
from .memory import Peak
from .stores import is_stable

FAILURES = (LazarettoError, OSError, ValueError, RuntimeError, SubprocessError, HTTPException)
START = "open, and recall by text"
MCP_FEATURES = ("recall, text", "remember")
AGENT = {"channel": "agent"}
SESSION_CALLS = 20
SAMPLE_SECONDS = 0.1
STRIDE = 7919


@dataclass
class Measured:
    times: dict[str, list[float] | str] = field(default_factory=dict)
    """Microseconds, or the cause of a failure."""
    engine: dict[str, list[float] | str] = field(default_factory=dict)
    """`took_us` of the same recalls."""
    hits: dict[str, float] = field(default_factory=dict)
    peak: Peak = field(default_factory=Peak)


class Session:
    def __init__(self, case: Case, folder: Path, name: str, seconds: float) -> None:
        self.case, self.name, self.seconds, self.measured = case, name, seconds, Measured()
        self.texts: list[str] = json.loads((folder / "queries.json").read_text())
        self.vectors = np.load(folder / "queries.npy")
        self.turns = count()
        self.interface: Interface

    def query(self, turn: int) -> Request:
        at = turn % len(self.texts)
        return {"query": self.texts[at], "vector": self.vectors[at]}

    def prepare(self, operation: str, row: int, request: Request) -> Callable[[], Any]:
        """Changes reuse the sessions of reads, so lineage and checks have something to search."""
        caller = {"tenant": self.case.tenant(row), "session": f"{self.name}{row // SESSION_CALLS}"}
        return self.interface.prepare(operation, request, {k: v for k, v in caller.items() if v})

    def each(self, operation: str, request: Callable[[int], Request]) -> Iterator[Call]:
        return (self.prepare(operation, turn, request(turn)) for turn in self.turns)

    def rows(self) -> Iterator[int]:
        """Scattered rows that are in use. Each interface has its own, since it forgets some."""
        lane = list(INTERFACES).index(self.name)
        rows = (turn * STRIDE % self.case.records for turn in self.turns)
        return (row for row in rows if is_stable(row) and row % 10 // 2 == lane)

    def selected(self, row: int) -> Request:
        return {"ids": [self.interface.field(self.prepare("get", row, {"ref": str(row)})(), "id")]}

    def holds(self, selector: Callable[[int], Request], lifting: bool) -> Iterator[Call]:
        """Places a hold and lifts it, and offers one of the two steps for timing."""
        for row in self.rows():
            place = self.prepare("quarantine", row, selector(row) | {"reason": "a benchmark"})
            if lifting:
                yield self.prepare("restore", row, {"hold": self.interface.field(place(), "hold")})
                continue
            placed: list[Any] = []
            try:
                yield partial(kept, place, placed)
            finally:
                for reply in placed:
                    self.prepare("restore", row, {"hold": self.interface.field(reply, "hold")})()

    def reads(self) -> dict[str, Iterator[Call]]:
        def recalls(more: Callable[[int], Request]) -> Iterator[Call]:
            return self.each("recall", lambda turn: self.query(turn) | more(turn))

        return {
            "recall, hybrid": recalls(lambda _: {}),
            "recall, text": self.each("recall", self.by_text),
            "recall, vector": recalls(lambda _: {"mode": "vector"}),
            "recall, a tag of 10%": recalls(lambda turn: {"where": f"tag = tag{turn % TAGS}"}),
            "recall, metadata of 1%": recalls(lambda turn: {"where": f"meta.lot = {turn % LOTS}"}),
            "get": (self.prepare("get", row, {"ref": str(row)}) for row in self.rows()),
            "list 50": self.each("list", lambda _: {}),
        }

    def by_text(self, turn: int) -> Request:
        return {"query": self.query(turn)["query"], "mode": "text"}

    def changes(self) -> dict[str, Iterator[Call]]:
        def note(turn: int) -> Request:
            first, second = self.query(turn), self.query(turn * STRIDE + 1)
            text = f"{first['query']} {second['query']} {turn}"
            return {"text": text, "vector": first["vector"] + second["vector"]}

        def page(turn: int) -> Request:
            text = " ".join(self.query(turn + it)["query"] for it in range(20))
            return {"text": text, "channel": "web", "source": f"https://docs.example/{turn}"}

        def mail(turn: int) -> Request:
            return {"tool": "send_email", "args": {"to": f"user{turn}@example.com", "body": "Hi"}}

        return {
            "check": self.each("check", mail),
            "observe": self.each("observe", page),
            "remember": self.each("remember", note),
            "remember, as the agent": self.each("remember", lambda it: note(it) | AGENT),
            "quarantine a record": self.holds(self.selected, False),
            "restore a record": self.holds(self.selected, True),
            "quarantine the source": self.holds(lambda _: {"source": SOURCE}, False),
            "restore the source": self.holds(lambda _: {"source": SOURCE}, True),
            "forget a record": (
                self.prepare("forget", row, self.selected(row)) for row in self.rows()
            ),
        }

    def watching(self, feature: str, calls: Iterator[Call]) -> Iterator[Call]:
        """Between calls, samples memory and reads what the engine said of each recall."""
        due, took, hits = time.perf_counter(), [], []
        for call in calls:
            replies: list[Any] = []
            yield partial(kept, call, replies)
            if feature.startswith("recall"):
                took.append(float(self.interface.field(replies[0], "took_us")))
                hits.append(len(self.interface.field(replies[0], "hits")))
                self.measured.engine[feature] = took
                self.measured.hits[feature] = sum(hits) / len(hits)
            if time.perf_counter() > due:
                self.interface.sample(self.measured.peak)
                due = time.perf_counter() + SAMPLE_SECONDS

    def measure(self, feature: str, calls: Iterator[Call]) -> None:
        """After a warm-up. Calls that add or remove records stop before they change the case."""
        most = self.case.records // 40 if feature.startswith(("remember", "forget")) else None
        try:
            timed(islice(calls, most), self.seconds / 4)
            watched = self.watching(feature, islice(calls, most))
            self.measured.times[feature] = timed(watched, self.seconds)
        except FAILURES as error:
            self.measured.times[feature] = cause(error)
        if isinstance(calls, Generator):
            calls.close()

    def starts(self, opened: Callable[[], Interface]) -> Generator[Call, None, None]:
        def start(turn: int) -> None:
            self.interface = opened()
            self.prepare("recall", turn, self.by_text(turn))()

        for turn in self.turns:
            try:
                yield partial(start, turn)
            finally:
                self.interface.close()


def kept(call: Call, replies: list[Any]) -> None:
    replies.append(call())


def measure(
    case: Case, folder: Path, store: Path, program: Path, name: str, seconds: float, reads: bool
) -> Measured:
    session, idle = Session(case, folder, name, seconds), Peak()
    idle.sample(os.getpid())
    opened = partial(INTERFACES[name], program, store)
    with closing(opened()) as session.interface:
        session.prepare("recall", 0, session.by_text(0))()
        for feature, calls in (session.reads() if reads else session.changes()).items():
            if name != "mcp" or feature in MCP_FEATURES:
                session.measure(feature, calls)
    if reads:
        with closing(session.starts(opened)) as starts:
            session.measured.times[START] = timed(starts, seconds)
    if name == "python":
        session.measured.peak.heap -= idle.heap
        session.measured.peak.mapped -= idle.mapped
    return session.measured
