"""Turns a conversation into keyed facts, with an extractor that the host supplies."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from .. import BlockedError, Memory
from ..types import Channel, Remembered

SOURCE = "extractor"


class Turn(NamedTuple):
    """One message. `id` is its record."""

    id: str
    role: str
    text: str


class Fact(NamedTuple):
    """A statement, and the slot that it fills. A later fact with the same key replaces it."""

    key: str
    text: str


Extractor: TypeAlias = Callable[[Sequence[Turn]], Iterable[Fact | tuple[str, str]]]


def remember_facts(memory: Memory, turns: Sequence[Turn], extractor: Extractor) -> list[Remembered]:
    """Stores what the extractor finds, as the agent's, and as derived from every turn it was given.

    An extractor is usually a model, so it has no say in a fact's authority or parents. A fact that
    screening blocks is logged and left out.
    """
    if not turns:
        return []
    written, parents = [], [turn.id for turn in turns]
    for key, text in list(extractor(turns)):
        try:
            written.append(
                memory.remember(text, key=key, channel="agent", source=SOURCE, derived_from=parents)
            )
        except BlockedError as error:
            logging.getLogger("lazaretto").warning("an extracted fact was %s", error)
    return written


def remember_conversation(
    memory: Memory,
    messages: Iterable[Mapping[str, str]],
    extractor: Extractor,
    *,
    source: str = "conversation",
) -> list[Remembered]:
    """Observes chat messages, and stores the facts in them. The messages are never recalled.

    Args:
        memory: Whose conversation it is.
        messages: Each has a `role` and a text `content`. Any role but `user`, `assistant`, `system`
            and `developer` counts as a tool's.
        extractor: Given the turns, returns keys and texts.
        source: Names the conversation, for `quarantine` and `forget`. It is also the session, if
            `memory` has none.
    """
    memory, turns = memory.view(session=memory.caller["session"] or source), []
    for message in messages:
        role, text = message["role"], message.get("content") or ""
        if not isinstance(text, str):
            raise TypeError(f"a {role} message's content is a {type(text).__name__}, not a text")
        if text.strip():
            is_inside = role in ("user", "assistant", "system", "developer")
            channel: Channel = "agent" if is_inside else "tool"
            turns.append(Turn(memory.observe(text, channel, source).id, role, text))
    return remember_facts(memory, turns, extractor)
