"""LangGraph's values, filters and namespace patterns."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from langgraph.store.base import ListNamespacesOp, MatchCondition

from .. import InvalidError

_EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def lines(value: object, name: str = "") -> Iterator[str]:
    """Every key and string of a JSON value, unescaped, as lines of `key: value`."""
    if isinstance(value, dict | list | tuple) and value:
        if isinstance(value, dict) and name:
            yield f"{name}:"
        pairs = value.items() if isinstance(value, dict) else ((name, it) for it in value)
        for key, inner in pairs:
            if not isinstance(key, str):
                raise InvalidError(f"invalid value: the key {key!r} would come back as a string")
            yield from lines(inner, key)
    else:
        yield f"{name}: {value}"


def passes(value: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    return all(_fits(value.get(key), test) for key, test in wanted.items())


def _fits(found: Any, test: Any) -> bool:
    if isinstance(test, dict) and any(key.startswith("$") for key in test):
        return all(_compares(found, name, bound) for name, bound in test.items())
    if isinstance(test, dict):
        return isinstance(found, dict) and passes(found, test)
    if isinstance(test, list | tuple):
        return isinstance(found, list) and len(found) == len(test) and all(map(_fits, found, test))
    return bool(found == test)


def _compares(found: Any, name: str, bound: Any) -> bool:
    if name in _EQUALITIES:
        return bool(_EQUALITIES[name](found, bound))
    if name not in _ORDERS:
        raise InvalidError(f"invalid filter: {name} is not one of {[*_EQUALITIES, *_ORDERS]}")
    limit = float(bound)
    try:
        return bool(_ORDERS[name](float(found), limit))
    except (TypeError, ValueError, OverflowError):
        return False


def _meets(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    pattern = condition.path
    start = 0 if condition.match_type == "prefix" else len(namespace) - len(pattern)
    return len(namespace) >= len(pattern) and all(
        part in ("*", namespace[at]) for at, part in enumerate(pattern, start)
    )


def namespaces(known: Iterable[tuple[str, ...]], op: ListNamespacesOp) -> list[tuple[str, ...]]:
    conditions = op.match_conditions or ()
    met = {it[: op.max_depth] for it in known if all(_meets(it, one) for one in conditions)}
    return sorted(met)[op.offset : op.offset + op.limit]
