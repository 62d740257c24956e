"""A `Session` for the OpenAI Agents SDK."""

import asyncio
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, cast

from agents import SessionSettings, TResponseInputItem

from .. import BlockedError, Memory
from ..types import Channel, Remembered, Shown
from . import _items
from ._items import Item
from ._records import erase, label, locked, pack, tagged, unpack
from .facts import Extractor, Turn, remember_facts

# A record's metadata holds 1 MiB, so a larger item, such as an image, takes several records.
PART = 1_000_000


class LazarettoSession:
    """Keeps a conversation's items as records that only this session sees.

    An item that is held, quarantined or expired comes back without its content.

    Args:
        session_id: The conversation.
        memory: Whose conversation it is.
        user_channel: The channel of messages with the role `user`. Pass `user` if only a person
            writes them; an agent that calls another as a tool uses that role too.
        extractor: Turns the items of each `add_items` into facts that outlast the session.
        session_settings: As for any session.
    """

    def __init__(
        self,
        session_id: str,
        memory: Memory,
        *,
        user_channel: Channel = "agent",
        extractor: Extractor | None = None,
        session_settings: SessionSettings | None = None,
    ) -> None:
        self.session_id = session_id
        self.session_settings = session_settings
        self.memory = memory.view(session=session_id)
        self._user_channel = user_channel
        self._extractor = extractor
        self._tag = label(memory, "chat", session_id)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The latest items, oldest first."""
        if limit is None and self.session_settings is not None:
            limit = self.session_settings.limit
        latest = islice(self._history(), None if limit is None else max(limit, 0))
        items = await asyncio.to_thread(lambda: [item for _, item in latest])
        return cast(list[TResponseInputItem], _items.without_gaps(items))

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Stores the items, and then the facts that the extractor finds in them."""
        await asyncio.to_thread(self._add, cast(list[Item], items))

    async def pop_item(self) -> TResponseInputItem | None:
        """Returns the latest item, and forgets it with all that derives from it."""
        return cast("TResponseInputItem | None", await asyncio.to_thread(self._pop))

    async def clear_session(self) -> None:
        """Empties the history. Its records are forgotten, unless facts or notes derive from them."""
        await asyncio.to_thread(self._clear)

    def _records(self) -> Iterator[Shown]:
        return tagged(self.memory, self._tag, any_status=True)

    def _history(self) -> Iterator[tuple[Shown, Item]]:
        """Newest first."""
        for record in self._records():
            if "cleared" in record.meta:
                return
            if "item" in record.meta:
                parts = (self.memory.inspect(id).meta["part"] for id in record.meta["parts"])
                item = unpack(record.meta["item"] + "".join(parts))
                # A later statement of the same fact supersedes a turn, but it was still said.
                in_use = record.status in ("active", "superseded") and not record.expired
                yield record, item if in_use else _items.stand_in(item)

    def _add(self, items: list[Item]) -> None:
        turns = []
        prepared = [_items.masked(item) for item in items]
        with locked(self.memory, self._tag):
            for item, text in prepared:
                role = _items.role(item)
                channels: dict[str, Channel] = {"user": self._user_channel, "tool": "tool"}
                channel = channels.get(role, "agent")
                source = self._tool_of(item, items) if role == "tool" else role
                try:
                    written = self._write(item, text, channel, source)
                except BlockedError:
                    self._write(_items.stand_in(item), "", channel, source)
                    continue
                if role == "tool":
                    # The model has read it, so what it says next is traced to it.
                    self.memory.show(written.id)
                if written.status == "active" and text.strip():
                    turns.append(Turn(written.id, role, text))
        if self._extractor is not None:
            remember_facts(self.memory, turns, self._extractor)

    def _tool_of(self, item: Item, batch: list[Item]) -> str:
        name = item.get("name")
        if not name and "call_id" in item:
            calls = _items.calls(chain(batch, (earlier for _, earlier in self._history())))
            name = next((tool for call, tool in calls if call == item["call_id"]), None)
        return name[:256] if name and name.strip() and name.isprintable() else _items.kind(item)

    def _write(self, item: Item, text: str, channel: Channel, source: str) -> Remembered:
        packed = pack(item)
        rest = (packed[start : start + PART] for start in range(PART, len(packed), PART))
        parts = [self._note("(continued)", {"part": part}).id for part in rest]
        is_blank = not text.replace("\ufeff", "").replace("\u200b", "").strip()
        return self.memory.remember(
            f"({_items.kind(item)})" if is_blank else text,
            channel=channel,
            source=source,
            scope="session",
            tags=self._tag,
            meta={"item": packed[:PART], "parts": parts},
        )

    def _note(self, text: str, meta: dict[str, Any]) -> Remembered:
        """Bookkeeping. It expires at once, so that it is never recalled."""
        return self.memory.remember(
            text, channel="agent", scope="session", tags=self._tag, meta=meta, ttl="1us"
        )

    def _pop(self) -> Item | None:
        with locked(self.memory, self._tag):
            for record, item in self._history():
                self.memory.forget([record.id, *record.meta["parts"]])
                return item
        return None

    def _clear(self) -> None:
        with locked(self.memory, self._tag):
            if not erase(self.memory, [record.id for record in self._records()]):
                self._note("(cleared)", {"cleared": True})
