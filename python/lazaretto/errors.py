"""What a call can raise. A failed call has changed nothing, unless the disk failed under it."""

from collections.abc import Sequence


class LazarettoError(Exception):
    """The base of every exception that Lazaretto raises."""


class InvalidError(LazarettoError, ValueError):
    """An argument is unusable, or the store is closed."""


class NotFoundError(LazarettoError, LookupError):
    """There is no such store, or no such thing in the caller's scope."""


class DeniedError(LazarettoError):
    """The rules forbid it."""

    def __init__(self, message: str, reasons: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.reasons = list(reasons)


class BlockedError(DeniedError):
    """Screening refused to store a text. `reasons` lists the signals that it raised."""


class HeldError(DeniedError):
    """An adapter's write is stored as `record`, but is out of use until a reviewer acts."""

    def __init__(self, message: str, reasons: Sequence[str] = (), record: str = "") -> None:
        super().__init__(message, reasons)
        self.record = record


class ConflictError(LazarettoError):
    """Another writer got in the way, several times over. Try again."""


class DamagedError(LazarettoError):
    """Stored data is not what was written."""


class StorageError(LazarettoError, OSError):
    """A file could not be read or written."""


class ModelError(LazarettoError):
    """A model could not be loaded or run."""


class InternalError(LazarettoError):
    """A bug in Lazaretto."""


_KINDS: dict[str, type[LazarettoError]] = {
    "invalid": InvalidError,
    "not_found": NotFoundError,
    "denied": DeniedError,
    "conflict": ConflictError,
    "damaged": DamagedError,
    "io": StorageError,
    "model": ModelError,
    "internal": InternalError,
}


def _of_kind(kind: str, message: str, reasons: list[str]) -> LazarettoError:
    if kind == "blocked":
        return BlockedError(message, reasons)
    return _KINDS.get(kind, LazarettoError)(message)
