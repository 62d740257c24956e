"""Python's own types as the JSON values that requests hold."""

import os
from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from enum import Enum
from pathlib import Path
from typing import Any, SupportsFloat, TypeAlias

from ._reply import Reply

StrPath: TypeAlias = str | os.PathLike[str]
Time: TypeAlias = datetime | date | str
Duration: TypeAlias = timedelta | str
Vector: TypeAlias = Iterable[SupportsFloat]


def plain(value: Any) -> object:
    """One step towards JSON, for a value that is not JSON yet."""
    match value:
        case datetime():
            # As everywhere in Python, a naive time is local.
            return (value if value.tzinfo else value.astimezone()).isoformat()
        case date():
            return value.isoformat()
        case timedelta():
            return f"{value // timedelta(microseconds=1)}us"
        case os.PathLike():
            return os.fsdecode(value)
        case Enum():
            return value.value
        case Reply():
            return value.to_dict()
        case Mapping():
            return dict(value)
        case _ if hasattr(value, "tolist"):
            return value.tolist()
        case Iterable() if not isinstance(value, bytes | bytearray):
            return list(value)
    raise TypeError(f"a {type(value).__name__} has no JSON form")


def many(value: Any) -> Any:
    """Where a list is wanted, one string or path is a list of one."""
    return [value] if isinstance(value, str | os.PathLike) else value


def command() -> Path:
    """The `lazaretto` command that was installed with this package."""
    from importlib import metadata

    for package in metadata.distributions(name="lazaretto"):
        for file in package.files or ():
            if file.name in ("lazaretto", "lazaretto.exe"):
                return Path(str(file.locate()))
    return Path("lazaretto")
