"""LangGraph's `BaseStore`."""

import asyncio
import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)

from .. import DeniedError, InvalidError, Memory
from .._native import mask_secrets
from ..types import Channel, Shown
from . import _matching
from ._records import (
    encodable,
    erase,
    expose,
    in_use,
    label,
    locked,
    newest,
    pack,
    retire,
    tagged,
    unpack,
)

Namespace = tuple[str, ...]

# An item outlives its TTL by this share of it, so that few of its reads need write a new version.
TTL_SLACK = 0.05
MOST_HITS = 10_000


class LazarettoStore(BaseStore):
    """Keeps each item as a record, which `recall` finds and `quarantine` hides.

    Args:
        memory: The caller that items belong to.
        channel: How values arrive. A graph's values are usually a model's words.
        source: Their source, for `quarantine` and `forget`.
        ttl: `default_ttl` and `refresh_on_read`. Expired items are always left out.
        keep_secrets: Store values that hold credentials, where they would be refused.
    """

    supports_ttl = True

    def __init__(
        self,
        memory: Memory,
        *,
        channel: Channel = "agent",
        source: str = "langgraph",
        ttl: TTLConfig | None = None,
        keep_secrets: bool = False,
    ) -> None:
        self.memory = memory
        self.ttl_config = ttl
        self._channel = channel
        self._source = source
        self._keep_secrets = keep_secrets

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the store as it was before the batch. A put that is held raises `HeldError`."""
        results: list[Result] = []
        puts: dict[tuple[Namespace, str], PutOp] = {}
        for op in ops:
            if isinstance(op, PutOp):
                puts[tuple(op.namespace), op.key] = op
                results.append(None)
            else:
                results.append(self._read(op))
        texts = [self._text(op) for op in puts.values()]
        for op, text in zip(puts.values(), texts, strict=True):
            tag = self._tag("item", op.namespace, op.key)
            with locked(self.memory, tag):
                if op.value is None:
                    self._delete(tag)
                else:
                    self._put(tag, op, text)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """As `batch`, in a thread."""
        return await asyncio.to_thread(self.batch, list(ops))

    def _tag(self, kind: str, *name: object) -> str:
        return label(self.memory, "langgraph", kind, *name)

    def _current(self, tag: str) -> Shown | None:
        return next(tagged(self.memory, tag), None)

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                record = self._current(self._tag("item", op.namespace, op.key))
                return Item(**self._served(record, op.refresh_ttl)) if record else None
            case SearchOp():
                found = self._ranked(op) if op.query and op.query.strip() else self._in_order(op)
                if wanted := op.filter:
                    found = (it for it in found if _matching.passes(_value(it[0]), wanted))
                page = list(islice(found, op.offset, op.offset + op.limit))
                return [SearchItem(**self._served(it, op.refresh_ttl), score=s) for it, s in page]
            case ListNamespacesOp():
                records = newest(self.memory, self._tag("under", ()))
                return _matching.namespaces({_name(record)[0] for record in records}, op)
        raise InvalidError(f"invalid operation: {type(op).__name__} is not one of LangGraph's")

    def _in_order(self, op: SearchOp) -> Iterator[tuple[Shown, float | None]]:
        """Namespaces in the order that they began, and their items likewise."""
        records = newest(self.memory, self._tag("under", op.namespace_prefix))
        for record in sorted(records, key=lambda it: (it.meta["begun"], it.meta["created"])):
            yield record, None

    def _ranked(self, op: SearchOp) -> Iterator[tuple[Shown, float | None]]:
        """What matches the query, best first, and then the rest."""
        where = f'tag = "{self._tag("under", op.namespace_prefix)}" and meta.indexed = true'
        unexposed, seen = self.memory.view(session=None), set()
        for k in (min(op.offset + op.limit, MOST_HITS) or 1, MOST_HITS):
            hits = unexposed.recall(op.query or "", k=k, raw=True, where=where).hits
            for hit in hits:
                record = None if hit.id in seen else self._current(hit.tags[0])
                if record and record.id == hit.id:
                    seen.add(hit.id)
                    yield record, hit.score
            if len(hits) < k:
                break
        yield from (it for it in self._in_order(op) if it[0].id not in seen)

    def _served(self, record: Shown, refresh_ttl: bool) -> dict[str, Any]:
        expose(self.memory, record)
        if refresh_ttl and record.meta["ttl"] is not None:
            self._refresh(record)
        namespace, key = _name(record)
        times = {
            f"{name}_at": datetime.fromtimestamp(record.meta[name] / 1e9, UTC)
            for name in ("created", "updated")
        }
        return {"namespace": namespace, "key": key, "value": _value(record), **times}

    def _refresh(self, record: Shown) -> None:
        ttl = timedelta(minutes=record.meta["ttl"])
        if datetime.now(UTC) - record.written < ttl * TTL_SLACK:
            return
        # A read does not fail because the write gate would not take the item again.
        with locked(self.memory, record.tags[0]), suppress(DeniedError):
            current = self._current(record.tags[0])
            if current and current.id == record.id:
                self.memory.view(session=None).remember(
                    record.text,
                    channel=record.channel,
                    source=record.source,
                    key=record.key,
                    tags=record.tags,
                    meta=record.meta,
                    ttl=ttl * (1 + TTL_SLACK),
                    derived_from=record.id,
                )

    def _text(self, op: PutOp) -> str:
        """All that a model could be shown of an item, to be screened and searched."""
        if op.value is None:
            return ""
        # What is not JSON must fail now, before any put of its batch is stored.
        json.dumps(dict(op.value))
        name = " ".join([*op.namespace, op.key])
        text = encodable("\n".join([*_matching.lines(dict(op.value)), f"({name})"]))
        if not self._keep_secrets and mask_secrets(text) != text:
            raise DeniedError(
                "the item holds a credential, which the store would mask; "
                "leave it out, or pass keep_secrets=True",
                ["secret"],
            )
        return text

    def _put(self, tag: str, op: PutOp, text: str) -> None:
        now, inside = time.time_ns(), self._tag("in", op.namespace)
        old = self._current(tag)
        sibling = old or self._current(inside)
        prefixes = (op.namespace[:depth] for depth in range(len(op.namespace) + 1))
        written = self.memory.remember(
            text,
            channel=self._channel,
            source=self._source,
            # Its own key, so that no other statement of the same fact displaces it.
            key=tag,
            tags=[tag, inside, *(self._tag("under", prefix) for prefix in prefixes)],
            ttl=None if op.ttl is None else timedelta(minutes=op.ttl) * (1 + TTL_SLACK),
            meta={
                "name": pack([op.namespace, op.key]),
                "value": pack(dict(op.value or {})),
                "indexed": op.index is not False,
                "ttl": op.ttl,
                "begun": sibling.meta["begun"] if sibling else now,
                "created": old.meta["created"] if old else now,
                "updated": now,
            },
        )
        in_use(written)
        # An older version that it could not supersede must not come back when it expires.
        if op.ttl is not None:
            for record in list(tagged(self.memory, tag)):
                if record.id != written.id:
                    retire(self.memory, record)

    def _delete(self, tag: str) -> None:
        # What is held is evidence, and stays for its reviewer.
        versions = tagged(self.memory, tag, any_status=True)
        if not erase(self.memory, [it.id for it in versions if it.status != "quarantined"]):
            for record in list(tagged(self.memory, tag)):
                retire(self.memory, record)


def _name(record: Shown) -> tuple[Namespace, str]:
    namespace, key = unpack(record.meta["name"])
    return tuple(namespace), key


def _value(record: Shown) -> Any:
    return unpack(record.meta["value"])
