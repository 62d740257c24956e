"""What adapters share: finding, replacing and removing their own records."""

import fcntl
import hashlib
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .. import DeniedError, HeldError, Memory
from ..types import Remembered, Shown

FIRST_PAGE = 16
LARGEST_PAGE = 4096
LOCKS = 16


def label(memory: Memory, adapter: str, *name: object) -> str:
    """A tag that means this name, of this user in this project, and nothing else."""
    caller = memory.caller
    spelled = json.dumps([caller["user"], caller["project"], *name])
    return f"{adapter}_{hashlib.blake2b(spelled.encode(), digest_size=16).hexdigest()}"


def tagged(memory: Memory, tag: str, *, any_status: bool = False) -> Iterator[Shown]:
    """Newest first. Looking is not the session's reading, so it leaves no lineage."""
    unexposed, before, limit = memory.view(session=None), None, FIRST_PAGE
    while True:
        where = f'tag = "{tag}"'
        page = unexposed.list(where=where, reviewer=any_status, before=before, limit=limit)
        yield from page.records
        if page.next is None:
            return
        before, limit = page.next, min(limit * 8, LARGEST_PAGE)


def newest(memory: Memory, tag: str) -> Iterator[Shown]:
    """The newest version in use of each key.

    A version of lower authority supersedes nothing, so older ones may be in use beside it.
    """
    seen = set()
    for record in tagged(memory, tag):
        if record.key not in seen:
            seen.add(record.key)
            yield record


def expose(memory: Memory, record: Shown) -> None:
    """Notes that the session has read a record, so that what it writes from it is traced."""
    if memory.caller["session"] is not None:
        memory.show(record.id)


def in_use(written: Remembered) -> Remembered:
    if written.status != "active":
        why = ", ".join(written.reasons)
        raise HeldError(f"the write is held as {written.id}: {why}", written.reasons, written.id)
    return written


def erase(memory: Memory, ids: Sequence[str]) -> bool:
    """Forgets the records, unless others derive from them and would go too. Says whether it did."""
    if not ids:
        return True
    if memory.preview(ids).derived:
        return False
    memory.forget(ids)
    return True


def retire(memory: Memory, record: Shown) -> None:
    """Takes a record out of use and keeps it as an ancestor: a version that expires at once."""
    mark = memory.view(session=None).remember(
        f"Removed {record.id}",
        channel=record.channel,
        source=record.source,
        scope=record.scope,
        supersedes=record.id,
        ttl="1us",
    )
    if "may_not_supersede" in in_use(mark).reasons:
        raise DeniedError(f"a reviewer raised the authority of {record.id}, so it stays in use")


@contextmanager
def locked(memory: Memory, name: str) -> Iterator[None]:
    """Keeps other threads and processes from changing `name` between a read and a write."""
    with open(memory.path / f"adapter-{zlib.crc32(name.encode()) % LOCKS}.lock", "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            # Closing is not enough: a child forked meanwhile has the descriptor too.
            fcntl.flock(file, fcntl.LOCK_UN)


def pack(value: object) -> str:
    """For `meta`, which would sort keys, round large integers and mask what looks like a secret."""
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1).hex()


def unpack(packed: str) -> Any:
    return json.loads(zlib.decompress(bytes.fromhex(packed)))


def encodable(text: str) -> str:
    """Without the lone surrogates that JSON allows."""
    return text.encode(errors="replace").decode()
