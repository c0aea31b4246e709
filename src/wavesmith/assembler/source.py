"""Lines of assembly without their comments, and where each one came from."""

from __future__ import annotations

import re
from typing import Final

from wavesmith.errors import InputError

STRING: Final = r'"(?:\\.|[^"\\])*+"'
NAME: Final = r"[A-Za-z_.$][\w.$]*+"
# The first word of a statement, and whether it is a label or is being assigned.
HEAD: Final = re.compile(rf"\s*+(?:({NAME}|{STRING}|\d++)\s*+(:|=(?!=))?\s*+)?")

_QUOTE_OR_COMMENT: Final = re.compile(rf"{STRING}?|'(?:\\.|[^'\\])*+'?|;|//|/\*")
_NESTING: Final = re.compile(rf"{STRING}?|'(?:\\.|[^'\\])'|[(),]")
_STRING: Final = re.compile(STRING)
_ESCAPE: Final = re.compile(rb"\\(?:([0-7]{1,3})|[xX]([0-9a-fA-F]+)|(.))")
_ESCAPED: Final = {b"b": 8, b"f": 12, b"n": 10, b"r": 13, b"t": 9, b'"': 34, b"\\": 92}


class Line:
    def __init__(self, text: str, comment: str, file: str, number: int) -> None:
        self.text = text  # indented as it was, with a macro's arguments in place
        self.comment = comment  # without its marker
        self.file = file
        self.number = number


class Expansion:
    """A use of a macro, or a `.rept`, `.irp`, `.irpc` or `.include`. `name` is which."""

    def __init__(self, name: str, line: Line, outer: Expansion | None) -> None:
        self.name = name
        self.line = line
        self.outer = outer


class Statement:
    """An instruction or a directive: the line that spells it, and how that line was reached."""

    def __init__(self, line: Line, expansion: Expansion | None) -> None:
        self.line = line
        self.expansion = expansion
        self.is_instruction = False

    def expansions(self) -> list[Expansion]:
        """Innermost first."""
        chain: list[Expansion] = []
        expansion = self.expansion
        while expansion is not None:
            chain.append(expansion)
            expansion = expansion.outer
        return chain

    def explain(self, message: str) -> str:
        """The message, with the uses that led here."""
        chain = self.expansions()
        for expansion in chain if len(chain) <= 4 else [*chain[:3], chain[-1]]:
            line = expansion.line
            place = f"{line.file}:{line.number}" if line.file else f"line {line.number}"
            message += f"\n  in {expansion.name}, from {place}"
        return message


def split_lines(text: str, file: str = "") -> list[Line]:
    """The lines that hold more than a comment. A block comment joins the lines that it spans."""
    rows = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    lines: list[Line] = []
    index = 0
    while index < len(rows):
        row = rows[index]
        if row.lstrip().startswith("#"):
            pass
        elif "/" in row or (";" in row and ('"' in row or "'" in row)):
            index = _scan(rows, index, file, lines)
        else:
            code, _, comment = row.partition(";")
            if code and not code.isspace():
                lines.append(Line(code.rstrip(), comment.strip(), file, index + 1))
        index += 1
    return lines


def _scan(rows: list[str], index: int, file: str, lines: list[Line]) -> int:
    """Add the line that starts in `rows[index]`. Returns the row that it ends in."""
    code: list[str] = []
    comments: list[str] = []
    number = 0
    start = position = 0
    while True:
        row = rows[index]
        match = _QUOTE_OR_COMMENT.search(row, position)
        if match and match.group()[0] in "\"'":
            position = match.end()
            continue
        code.append(row[start : match.start() if match else len(row)])
        number = number or (index + 1 if code[-1].strip() else 0)
        if match is None or match.group() != "/*":
            comments.append(row[match.end() :] if match else "")
            break
        opened, position = index, match.end()
        while (end := rows[index].find("*/", position)) < 0:
            index, position = index + 1, 0
            if index == len(rows):
                raise InputError("this /* comment never ends", opened + 1, file)
        comments.append(rows[index][position:end])
        start = position = end + 2
    if number:
        lines.append(Line(" ".join(code).rstrip(), " ".join(comments).strip(), file, number))
    return index


def split_operands(text: str) -> list[str]:
    """The parts between commas that are outside parentheses and quotes."""
    parts: list[str] = []
    depth = start = 0
    for match in _NESTING.finditer(text):
        token = match.group()
        depth += (token == "(") - (token == ")")
        if token == "," and depth <= 0:
            parts.append(text[start : match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()] if parts or text.strip() else []


def string_bytes(text: str) -> bytes:
    """The value of a quoted string."""
    if not _STRING.fullmatch(text):
        raise InputError(f"expected a string in double quotes, not '{text}'")
    return _ESCAPE.sub(_unescape, text[1:-1].encode("utf-8", "replace"))


def string_text(text: str) -> str:
    return string_bytes(text).decode("utf-8", "replace")


def _unescape(match: re.Match[bytes]) -> bytes:
    octal, hexadecimal, letter = match.groups()
    if hexadecimal:
        return bytes([int(hexadecimal[-2:], 16)])
    value = int(octal, 8) if octal else _ESCAPED.get(letter, 256)
    if value > 255:
        raise InputError(f"bad escape '{match.group().decode('utf-8', 'replace')}' in a string")
    return bytes([value])
