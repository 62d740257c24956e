"""Our Python package beside other embedded stores: one call at a time, taking turns.

Peers answer a vector query with ids alone, while every recall of ours also reads its records,
builds the pack and leaves a receipt. Peers' writes are as durable as their own flush makes them.
"""

import math
import statistics
from typing import Any

from ..timing import quantile, row, table
from .contestants import Contestant, report
from .data import LOTS, RECALL
from .plot import Curves
from .worker import OURS, STORES

ROUNDS = 5
SHARES = (0.01, 0.5, 0.999)
TIMES = ("p50, µs", "p99", "times ours")


def figures(times: list[float], ours: list[float] | None) -> tuple[float, float, float]:
    median = quantile(times, 0.5)
    return median, quantile(times, 0.99), median / quantile(ours, 0.5) if ours else math.nan


class Match:
    def __init__(self, contestants: list[Contestant], seconds: float) -> None:
        self.contestants, self.seconds = contestants, seconds

    def able(self, method: str) -> list[Contestant]:
        """Those that can do this, each with the least ef that reaches the recall."""
        able = [it for it in self.contestants if hasattr(STORES[it.name], method)]
        for it in able:
            if it.curve:
                it.ask("tune", it.curve[0][0])
        return able

    def take_turns(self, able: list[Contestant], method: str, kind: str) -> dict[str, list[Any]]:
        """Each one's replies, after a round to warm up."""
        rounds = [
            {it.name: it.ask(method, kind, self.seconds / ROUNDS) for it in able}
            for _ in range(1 + ROUNDS)
        ]
        return {it.name: [each[it.name] for each in rounds[1:]] for it in able if not it.failure}

    def loads(self) -> None:
        table("load and index, from Python", "s", "CPU s", "bytes a record")
        stores = [it for it in self.contestants if it.name != "bare sync"]
        report(stores, lambda it: (it.built["s"], it.built["cpu"], it.built["bytes"]))

    def queries(self, kind: str) -> None:
        able = self.able(kind)
        replies = self.take_turns(able, "query", kind)
        times = {name: [t for it in rounds for t in it[0]] for name, rounds in replies.items()}

        def cells(it: Contestant) -> tuple[object, ...]:
            hits = statistics.fmean(count for reply in replies[it.name] for count in reply[1])
            timing = (*figures(times[it.name], times.get(OURS)), hits)
            if kind == "text":
                return timing
            ef, found = it.curve[0]
            short = "" if found >= RECALL else ", short"
            return ("default" if it.name == OURS else ef, f"{found:.3f}{short}", *timing)

        tuning = () if kind == "text" else ("ef", "vector recall")
        table(f"{kind} query, from Python", *tuning, *TIMES, "hits")
        report(able, cells)

    def curves(self) -> Curves:
        curves: Curves = {}
        for it in self.able("vector"):
            for ef, found in it.curve:
                it.ask("tune", ef)
                if reply := it.ask("query", "vector", self.seconds / ROUNDS):
                    curves.setdefault(it.name, []).append((found, quantile(reply[0], 0.5)))
        return curves

    def filters(self) -> None:
        """We hide rows in two ways: by a filter, as the peers do, and by a quarantine."""
        for share in SHARES:
            self.filter(round(share * LOTS))

    def filter(self, hidden: int) -> None:
        able = self.able("filtered")
        replies = {it.name: it.ask("filtered", hidden, self.seconds, False) for it in able}
        ours = able[0]
        ours.ask("hide", hidden)
        masked = ours.ask("filtered", hidden, self.seconds, True)
        ours.ask("hide", 0)

        def cells(reply: tuple[list[float], float]) -> tuple[object, ...]:
            times, found = reply
            return (f"{found:.3f}", len(times), *figures(times, masked and masked[0]))

        table(f"vector query, {hidden / LOTS:.1%} filtered out", "recall", "queries", *TIMES)
        if masked:
            row("Lazaretto, by quarantine", *cells(masked))
        report(able, lambda it: cells(replies[it.name]))

    def changes(self) -> None:
        """Leaves each on a copy of its index, so this comes last."""
        able = self.able("write")
        for it in able:
            it.ask("open_a_copy")
        self.change(able, "write", "write one record, and flush")
        self.change(able, "remove", "quarantine or delete one, and flush")

    def change(self, able: list[Contestant], kind: str, title: str) -> None:
        replies = self.take_turns(able, "change", kind)
        times = {name: [t for it in rounds for t in it] for name, rounds in replies.items()}
        table(title, *TIMES)
        report(able, lambda it: figures(times[it.name], times.get(OURS)))
