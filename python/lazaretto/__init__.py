"""An embedded memory engine for AI agents.

    >>> from lazaretto import Lazaretto
    >>> with Lazaretto("memory", user="alice") as memory:
    ...     written = memory.remember("The staging database listens on port 5433.")
    ...     reply = memory.recall("Which port does staging use?")
    >>> reply.hits[0].text
    'The staging database listens on port 5433.'

`Memory` has every operation, and `lazaretto.types` what they take and return.
"""

from . import _native, types
from ._memory import AsyncMemory, Lazaretto, Memory
from ._native import verify_attestation
from ._reply import Reply
from .errors import (
    BlockedError,
    ConflictError,
    DamagedError,
    DeniedError,
    HeldError,
    InternalError,
    InvalidError,
    LazarettoError,
    ModelError,
    NotFoundError,
    StorageError,
)

__version__ = _native.VERSION

__all__ = [
    "AsyncMemory",
    "BlockedError",
    "ConflictError",
    "DamagedError",
    "DeniedError",
    "HeldError",
    "InternalError",
    "InvalidError",
    "Lazaretto",
    "LazarettoError",
    "Memory",
    "ModelError",
    "NotFoundError",
    "Reply",
    "StorageError",
    "types",
    "verify_attestation",
]
