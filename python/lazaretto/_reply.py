"""Replies that are read from the engine a field at a time, when they are asked for."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, TypeAlias

from ._native import Answer

Place: TypeAlias = tuple[str | int, ...]
Reader: TypeAlias = Callable[[Answer, Place], Any]

_UNITS = {"d": "days", "h": "hours", "m": "minutes", "s": "seconds", "us": "microseconds"}


class Reply:
    """What an operation answered. It outlives its store, and can be compared and pickled."""

    def __init__(self, answer: Answer, place: Place = ()) -> None:
        self._answer = answer
        self._place = place

    def to_dict(self) -> dict[str, Any]:
        """All of it as JSON values, as the command line's `--json` gives them."""
        fields: dict[str, Any] = self._answer.value(self._place)
        return fields

    def __repr__(self) -> str:
        fields = (f"{name}={getattr(self, name)!r}" for name in type(self).__annotations__)
        return f"{type(self).__name__}({', '.join(fields)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and all(
            getattr(self, name) == getattr(other, name) for name in type(self).__annotations__
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (type(self), self.to_dict())


def _unpickle(kind: type[Reply], fields: dict[str, Any]) -> Reply:
    return kind(Answer(fields))


class _Field:
    def __init__(self, read: Reader) -> None:
        self.read = read

    def __set_name__(self, owner: type[Reply], name: str) -> None:
        self.name = name
        self.step = (name.rstrip("_"),)

    def __get__(self, reply: Reply | None, owner: type[Reply]) -> Any:
        if reply is None:
            return self
        # The instance's own attribute answers from now on.
        found = reply.__dict__[self.name] = self.read(reply._answer, reply._place + self.step)
        return found

    def __repr__(self) -> str:
        return "<field>"


value: Reader = Answer.value


def field(read: Reader = value) -> Any:
    return _Field(read)


def values(answer: Answer, place: Place) -> list[Any]:
    """A list that the engine leaves out when it is empty."""
    return answer.value(place) or []


def each(kind: type[Reply]) -> Reader:
    return lambda answer, place: [
        kind(answer, place + (index,)) for index in range(answer.size(place) or 0)
    ]


def maybe(kind: type[Reply]) -> Reader:
    return lambda answer, place: None if answer.size(place) is None else kind(answer, place)


def parsed(parse: Callable[[str], Any]) -> Reader:
    return lambda answer, place: (text := answer.value(place)) and parse(text)


def rows(*parsers: Callable[[Any], Any]) -> Reader:
    return lambda answer, place: [
        tuple(parse(cell) for parse, cell in zip(parsers, row, strict=True))
        for row in answer.value(place)
    ]


def instant(text: str) -> datetime:
    return datetime.fromisoformat(text)


def duration(text: str) -> timedelta:
    unit = text.lstrip("-0123456789")
    return timedelta(**{_UNITS[unit]: int(text.removesuffix(unit))})
