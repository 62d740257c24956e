"""The tables of one case, and those that set cases side by side."""

from dataclasses import dataclass, field

from ..timing import quantile, row, shown, table
from .cases import Case
from .features import Measured
from .memory import Peak

Times = dict[str, list[float] | str]
RUST = "rust (`took_us`)"
FEW = 100


@dataclass
class Result:
    case: Case
    times: dict[str, Times] = field(default_factory=dict)
    hits: dict[str, float] = field(default_factory=dict)
    peaks: dict[str, Peak] = field(default_factory=dict)
    bulk: dict[str, dict[str, float] | str] = field(default_factory=dict)

    def add(self, interface: str, phase: str, measured: Measured) -> None:
        if interface == "python":
            self.times.setdefault(RUST, {}).update(measured.engine)
            self.hits |= measured.hits
        self.times.setdefault(interface, {}).update(measured.times)
        if measured.peak.heap:
            self.peaks[f"{interface}, {phase}"] = measured.peak

    def costs(self) -> dict[str, float]:
        """Every figure that should grow no faster than the store."""
        costs = {
            f"{feature}; {interface}, p50 µs": quantile(times, 0.5)
            for interface, features in self.times.items()
            for feature, times in features.items()
            if not isinstance(times, str)
        }
        costs |= {f"{name}; heap MB": peak.heap for name, peak in self.peaks.items()}
        for name, cost in self.bulk.items():
            if not isinstance(cost, str):
                costs |= {f"{name}; CPU s": cost["cpu"], f"{name}; heap MB": cost["heap"]}
        return costs


def cell(times: list[float] | str | None) -> str:
    if times is None or isinstance(times, str):
        return times or ""
    count = f" ({len(times)})" if len(times) < FEW else ""
    return f"{shown(quantile(times, 0.5))} / {shown(quantile(times, 0.99))}{count}"


def features_of(columns: list[Times]) -> list[str]:
    return list(dict.fromkeys(name for it in sorted(columns, key=len, reverse=True) for name in it))


def show_calls(result: Result) -> None:
    table("p50 / p99, µs (calls, if under 100)", *result.times, "hits")
    columns = list(result.times.values())
    for feature in features_of(columns):
        row(feature, *(cell(it.get(feature)) for it in columns), result.hits.get(feature, ""))
    table("peak memory", "heap, MB", "mapped files, MB", "heap bytes a record")
    for name, peak in result.peaks.items():
        row(name, peak.heap, peak.mapped, peak.heap * 1e6 / result.case.records)


def show_bulk(bulk: dict[str, dict[str, float] | str]) -> None:
    table("whole command", "s", "CPU s", "peak heap, MB", "mapped files, MB")
    for name, cost in bulk.items():
        row(name, *([cost] if isinstance(cost, str) else cost.values()))


def show_factors(results: dict[str, Result]) -> None:
    columns = {name: it.times["python"] for name, it in results.items() if "python" in it.times}
    table("from Python: p50 / p99, µs", *columns)
    for feature in features_of(list(columns.values())):
        row(feature, *(cell(it.get(feature)) for it in columns.values()))


def show_growth(base: Result, large: Result) -> None:
    before, after, sizes = base.costs(), large.costs(), (base.case.records, large.case.records)
    table("growth", *(f"{size:,} records" for size in sizes), "times", "")
    for name in (it for it in before if it in after and before[it] > 0):
        ratio, note = after[name] / before[name], ""
        if name.endswith("heap MB"):
            added = (after[name] - before[name]) * 1e6 / (sizes[1] - sizes[0])
            note = f"{added:.0f} bytes for each record added"
        faster = "**faster than the store** " if ratio > sizes[1] / sizes[0] else ""
        row(name, before[name], after[name], ratio, (faster + note).strip())
