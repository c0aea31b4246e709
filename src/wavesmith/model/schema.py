"""The shape of a scheduling model's description, as docs/models.md gives it.

Whatever passes here can be given to the resolver. Whether it is complete is for `model.check`.
"""

from __future__ import annotations

import difflib
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from wavesmith.errors import InputError
from wavesmith.model.resolve import Description

VERSION = 1
MAX_FIGURE = 1_000_000


class Kind(NamedTuple):
    wording: str
    accepts: Callable[[Any], bool]


def _is_number(value: Any, low: int = 0) -> bool:
    return type(value) is int and low <= value <= MAX_FIGURE


def _is_figure(value: Any, low: int = 0) -> bool:
    return isinstance(value, str) or _is_number(value, low)


def _is_table(value: Any, accepts: Callable[[Any], bool]) -> bool:
    return isinstance(value, dict) and all(
        isinstance(key, str) and accepts(item) for key, item in value.items()
    )


_TEXT = Kind("a string", lambda value: isinstance(value, str))
_FLAG = Kind("true or false", lambda value: isinstance(value, bool))
_NUMBER = Kind(f"a whole number from 0 to {MAX_FIGURE:,}", _is_number)
_POSITIVE = Kind(f"a whole number from 1 to {MAX_FIGURE:,}", lambda value: _is_number(value, 1))
_SIZE = Kind(
    "a whole number below 2**40", lambda value: type(value) is int and 0 <= value < 1 << 40
)
_FIGURE = Kind(f"{_NUMBER.wording}, or a machine figure's name", _is_figure)
_SIGNED = Kind("a whole number of cycles", lambda value: _is_figure(value, -MAX_FIGURE))
_HOLDS = Kind("a table of cycles by resource", lambda value: _is_table(value, _is_figure))
_NAMES = Kind(
    "a list of strings", lambda value: isinstance(value, list) and all(map(_TEXT.accepts, value))
)
_SOURCE = Kind(
    "a string, or a table of strings by figure",
    lambda value: _TEXT.accepts(value) or _is_table(value, _TEXT.accepts),
)
_TABLE = Kind("a table", lambda value: _is_table(value, lambda _: True))

_RULE = {"match": _NAMES, "writes": _NAMES, "reads": _NAMES}
# By section: the keys of an entry, and those that it must have.
_ENTRIES: dict[str, tuple[dict[str, Kind], tuple[str, ...]]] = {
    "machine": ({"value": _SIZE, "source": _SOURCE}, ("value",)),
    "writes": (
        {
            "resource": _TEXT,
            "latency": _FIGURE,
            "occupancy": _FIGURE,
            "issue": _FIGURE,
            "also": _HOLDS,
            "lanes": _POSITIVE,
            "unsupported": _FLAG,
            "source": _SOURCE,
        },
        ("resource", "latency"),
    ),
    "reads": ({"advance": _SIGNED, "writes": _NAMES, "source": _SOURCE}, ("advance",)),
    "classes": (_RULE, ("writes",)),
    "overrides": (_RULE, ("writes",)),
    "instructions": (
        {
            "class": _TEXT,
            "definitions": _NUMBER,
            "writes": _NAMES,
            "reads": _NAMES,
            "features": _NAMES,
            "no_data": _FLAG,
        },
        (),
    ),
}
SECTIONS = ("resources", *_ENTRIES)
LISTS = ("no_data", "unsupported", "unsupported_features")
_TOP = {
    "version": _NUMBER,
    "include": _TEXT,
    "target": _TEXT,
    "complete": _FLAG,
    **dict.fromkeys(LISTS, _NAMES),
    **dict.fromkeys(SECTIONS, _TABLE),
}
# The keys of each section's entries that hold figures, and so need a source.
FIGURES = {
    "machine": ("value",),
    "writes": ("latency", "occupancy", "issue", "also", "lanes"),
    "reads": ("advance",),
}


def validate_shape(description: Any) -> None:
    """Of one file, whose entries may be `false` to drop an included one."""
    if not _TABLE.accepts(description) or "version" not in description:
        raise InputError(f"a scheduling model starts with `version = {VERSION}`")
    if description["version"] != VERSION:
        found = description["version"]
        raise InputError(f"this model has format version {found!r}; wavesmith reads {VERSION}")
    _validate_entry("", description, _TOP, ())
    for name, text in description.get("resources", {}).items():
        if text is not False and not _TEXT.accepts(text):
            raise InputError(f"resources.{name} must be a string that says what it is")
    for section, (keys, required) in _ENTRIES.items():
        for name, entry in description.get(section, {}).items():
            if entry is False:
                continue
            if not _TABLE.accepts(entry):
                raise InputError(f"{section}.{name} must be a table")
            needed = () if entry.get("unsupported") is True else required
            _validate_entry(f"{section}.{name}.", entry, keys, needed)


def _validate_entry(
    place: str, entry: Description, keys: dict[str, Kind], required: tuple[str, ...]
) -> None:
    for key, value in entry.items():
        if key not in keys:
            raise InputError(f"unknown key {place}{key}{suggestion(key, keys)}")
        if not keys[key].accepts(value):
            raise InputError(f"{place}{key} must be {keys[key].wording}")
    for key in required:
        if key not in entry:
            raise InputError(f"{place}{key} is missing")


def validate_names(description: Description) -> None:
    """Of the merged model. A rule's missing write is left to the resolver, which reports it."""

    def require(section: str, name: str, place: str) -> None:
        known = description.get(section, {})
        if name not in known:
            hint = suggestion(name, known)
            raise InputError(f"{place} names '{name}', which is not in [{section}]{hint}")

    for section in ("writes", "reads"):
        for name, entry in description.get(section, {}).items():
            place, also = f"{section}.{name}", entry.get("also", {})
            for figure in [*map(entry.get, FIGURES[section]), *also.values()]:
                if isinstance(figure, str):
                    require("machine", figure, place)
                    if description["machine"][figure]["value"] > MAX_FIGURE:
                        raise InputError(f"{place} names {figure}, which is over {MAX_FIGURE:,}")
            for resource in [entry["resource"], *also] if "resource" in entry else also:
                require("resources", resource, place)
            for write in entry.get("writes", []):
                require("writes", write, place)
    for section in ("classes", "overrides", "instructions"):
        for name, entry in description.get(section, {}).items():
            for read in filter(None, entry.get("reads", [])):
                require("reads", read, f"{section}.{name}")


def suggestion(name: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(name[:100].lower(), list(known), 1)
    return f"; did you mean {close[0]}?" if close else ""
