"""An open store, and each caller's view of it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import EllipsisType
from typing import Any, Self, TypeAlias, Unpack

from . import _native
from ._calls import awaitable
from ._operations import AsyncOperations, Operations
from ._values import StrPath, Vector, many
from .errors import InvalidError
from .types import Imported, RememberDict

Name: TypeAlias = str | None | EllipsisType

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_native.before_fork,
        after_in_parent=_native.after_fork_in_parent,
        after_in_child=_native.after_fork_in_child,
    )


class Memory(Operations):
    """A store as one caller sees it. Get one from `Lazaretto` or from `view`.

    Any number of threads may share it, and it goes on working in a forked child.

    Attributes:
        path: The store's folder.
    """

    def __init__(self, store: _native.Store, path: Path, names: dict[str, str | None]) -> None:
        self._store = store
        self._identity = _native.Identity(names)
        self._names = names
        self.path = path

    @property
    def caller(self) -> Mapping[str, str | None]:
        """The `tenant`, `user`, `project`, `session` and `task` of every call."""
        return dict(self._names)

    @property
    def aio(self) -> "AsyncMemory":
        """The same operations, to be awaited."""
        return AsyncMemory(self)

    def view(
        self,
        *,
        tenant: Name = ...,
        user: Name = ...,
        project: Name = ...,
        session: Name = ...,
        task: Name = ...,
    ) -> "Memory":
        """The same store for another caller. It opens nothing, and needs no closing.

        A name that is left out stays as it is. `None` is absence, which is never a wildcard.
        """
        names = {name: given for name, given in locals().items() if name in self._names}
        changed = {name: given for name, given in names.items() if given is not ...}
        return Memory(self._store, self.path, self._names | changed)

    def remember_many(
        self,
        records: Iterable[str | RememberDict],
        *,
        vectors: Iterable[Vector] | None = None,
        **shared: Unpack[RememberDict],
    ) -> Imported:
        """Stores memories as one batch and one write, or none of them if any is bad.

        Those that screening blocks are counted as `rejected`. Vectors that the store makes follow
        in the background; `settle` waits for them.

        Args:
            records: Texts, or dicts of what `remember` takes, but for `supersedes`.
            vectors: One row for each record, such as a two-dimensional NumPy array.
            shared: What `remember` takes, for each record that does not say otherwise.
        """
        if isinstance(records, str | Mapping):
            raise InvalidError("invalid records: give a list of them, or call remember")
        requests = _requests(records, vectors, shared)
        return Imported(self._store.remember_many(self._identity, requests))

    def __repr__(self) -> str:
        names = "".join(f", {name}={it!r}" for name, it in self._names.items() if it is not None)
        return f"{type(self).__name__}({str(self.path)!r}{names})"


def _requests(
    records: Iterable[str | RememberDict], vectors: Iterable[Vector] | None, shared: RememberDict
) -> Iterator[dict[str, Any]]:
    rows = iter(() if vectors is None else vectors)
    common = {name: list(it) if isinstance(it, Iterator) else it for name, it in shared.items()}
    number = 0
    for number, record in enumerate(records, 1):
        if not isinstance(record, str | Mapping):
            raise InvalidError(f"record {number}: it is neither a text nor a dict")
        own = {"text": record} if isinstance(record, str) else record
        # An absent field must not undo a shared one: no channel means a trusted one.
        request: dict[str, Any] = {**common, **{k: v for k, v in own.items() if v is not None}}
        for name in request.keys() & {"tags", "derived_from"}:
            request[name] = many(request[name])
        if vectors is not None:
            if request.get("vector") is not None:
                raise InvalidError(f"record {number}: both it and vectors have a vector")
            request["vector"] = next(rows, None)
            if request["vector"] is None:
                raise InvalidError(f"record {number}: vectors has no row for it")
        yield request
    if next(rows, None) is not None:
        raise InvalidError(f"invalid vectors: there are more of them than the {number} records")


class AsyncMemory(AsyncOperations):
    """The operations of a `Memory` as coroutines. A call that is cancelled still runs to its end."""

    remember_many = awaitable(Memory.remember_many)


class Lazaretto(Memory):
    """Opens the store in a folder, or creates one. Any number of processes may share it.

    Args:
        path: The store's folder.
        tenant: Tenants share nothing. Absent means the tenant `default`.
        user: The person that the agent works for.
        project: What they are working on.
        session: The conversation. Lineage is recorded within it.
        task: The job at hand.
        embedder: For a new store: `default`, `multilingual`, `none`, `external:DIM`, a model's
            name or folder, or an endpoint. An existing store must have it.
        create: Whether to create a store if there is none.
        embed_on_write: Whether `remember` embeds before it returns. If not, the vector comes late.
    """

    def __init__(
        self,
        path: StrPath,
        *,
        tenant: str | None = None,
        user: str | None = None,
        project: str | None = None,
        session: str | None = None,
        task: str | None = None,
        embedder: StrPath | None = None,
        create: bool = True,
        embed_on_write: bool = True,
    ) -> None:
        if not os.fspath(path):
            raise InvalidError("invalid path: it is empty")
        folder = Path(path).expanduser().absolute()
        model = None if embedder is None else os.fspath(embedder)
        names = {
            "tenant": tenant,
            "user": user,
            "project": project,
            "session": session,
            "task": task,
        }
        super().__init__(_native.Store(folder, model, create, embed_on_write), folder, names)

    def close(self) -> None:
        """Closes the store for all its views, once the background job in hand is done.

        Every write is durable already. Other background work stays due for whoever opens it next.
        """
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
