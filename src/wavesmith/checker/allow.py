"""The comment `wavesmith: allow KIND`, on an instruction's line or alone on the line above it."""

from __future__ import annotations

import re
from typing import Final

from wavesmith.assembler.source import Statement
from wavesmith.checker.fault import KINDS
from wavesmith.errors import InputError
from wavesmith.files import decode_text, read_bytes

_ALLOW: Final = re.compile(r"wavesmith:[ \t]*allow\b[ \t]*([\w-]*(?:[ \t]*,[ \t]*[\w-]+)*)", re.I)
_COMMENT_STARTS: Final = (";", "//", "/*", "#")


def split_rows(text: str) -> list[str]:
    """The lines as the assembler counts them, each with its line ending."""
    return [row for row in re.findall(r"[^\r\n]*(?:\r\n|\r|\n)?", text) if row]


def allows_next(row: str) -> bool:
    return row.lstrip().startswith(_COMMENT_STARTS) and _ALLOW.search(row) is not None


class Allowances:
    """What a file and the files that it includes allow, by line."""

    def __init__(self, text: str, file: str) -> None:
        self.files = {file: _read(text, file)}

    def of(self, statement: Statement) -> list[str]:
        """A comment on the use of a macro holds for all that the use expands to."""
        kinds: list[str] = []
        for line in [statement.line, *[use.line for use in statement.expansions()]]:
            if line.file not in self.files:
                text = decode_text(read_bytes(line.file), line.file)
                self.files[line.file] = _read(text, line.file)
            kinds += self.files[line.file].get(line.number, [])
        return kinds


def _read(text: str, file: str) -> dict[int, list[str]]:
    allowed: dict[int, list[str]] = {}
    for number, row in enumerate(split_rows(text) if _ALLOW.search(text) else [], 1):
        match = _ALLOW.search(row)
        if match is None:
            continue
        for kind in match.group(1).lower().replace(",", " ").split() or [""]:
            if kind not in KINDS:
                message = f"'{kind}' is not a kind of finding; the kinds are {', '.join(KINDS)}"
                raise InputError(message, number, file)
            allowed.setdefault(number + allows_next(row), []).append(kind)
    return allowed
