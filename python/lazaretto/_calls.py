"""What the generated operations stand on."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, TypeVar

from ._native import Identity, Store

P = ParamSpec("P")
R = TypeVar("R")


class Calls:
    _store: Store
    _identity: Identity


class AsyncCalls:
    def __init__(self, memory: Calls) -> None:
        self._memory = memory


def awaitable(
    method: Callable[Concatenate[Any, P], R],
) -> Callable[Concatenate[AsyncCalls, P], Coroutine[Any, Any, R]]:
    """The same method, run in the event loop's default executor."""

    @functools.wraps(method)
    async def run(self: AsyncCalls, /, *args: P.args, **kwargs: P.kwargs) -> R:
        # Importing this takes longer than the rest of the package, and a running loop has done it.
        import asyncio

        return await asyncio.to_thread(method, self._memory, *args, **kwargs)

    return run
