"""Source locations from the debug metadata of LLVM IR.

The compiler carries only each instruction's line in the IR. This goes back to that line's text for
its `!dbg`, so debug metadata costs a compile nothing, and cannot change the code. Metadata that
makes no sense gives no location.
"""

from __future__ import annotations

import re
from typing import Final

from wavesmith.debuginfo.location import Location, Position
from wavesmith.reader.tokens import text_of

_ATTACHMENT: Final = re.compile(r'(?:"[^"]*+"|[^";!]++|!(?!dbg\s))*+!dbg\s++(![\w.]++)')
_NODE: Final = re.compile(r"^[ \t]*+(![\w.]++)[ \t]*+=(.*)", re.MULTILINE)
_FIELD: Final = re.compile(r'"[^"]*+"|\b(\w++):\s*+("[^"]*+"|[!\w.]++)')
_NEAR_LINES: Final = 4
_MAX_INLINING: Final = 256  # also ends a chain that leads back to itself


class DebugMetadata:
    def __init__(self, text: str) -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n") if "!dbg" in text else ""
        self._lines = text.split("\n")
        self._nodes: dict[str, str] = dict(_NODE.findall(text))
        self._fields: dict[str, dict[str, str]] = {}
        self._by_node: dict[str, Location | None] = {}
        self._by_line: dict[int, Location | None] = {}

    def locate(self, line: int) -> Location | None:
        """Of the instruction, function or global that starts on this line of the IR."""
        if line not in self._by_line:
            node = self._attachment(line)
            if node not in self._by_node:
                self._by_node[node] = self._location(node)
            self._by_line[line] = self._by_node[node]
        return self._by_line[line]

    def describe(self, line: int) -> str:
        """For a message. What a pass made, such as the call for printf, may have no location."""
        for index in range(line - 1, min(line + _NEAR_LINES, len(self._lines))) if line else ():
            if location := self.locate(index + 1):
                return f"{'from' if index + 1 == line else 'near'} {location}"
            if not self._lines[index].startswith((" ", "\t")):  # the end of the block
                break
        return ""

    def _attachment(self, line: int) -> str:
        if not 0 < line <= len(self._lines):
            return ""
        index = line - 1
        if self._lines[index].lstrip().startswith("switch"):  # its cases come between
            while "]" not in self._lines[index] and index + 1 < len(self._lines):
                index += 1
        match = _ATTACHMENT.match(self._lines[index])
        return match.group(1) if match else ""

    def _node(self, name: str) -> dict[str, str]:
        if name not in self._fields:
            self._fields[name] = dict(_FIELD.findall(self._nodes.get(name, "")))
        return self._fields[name]

    def _location(self, name: str) -> Location | None:
        node = self._node(name)
        node = self._node(node["var"]) if "var" in node else node
        positions: list[Position] = []
        for _ in range(_MAX_INLINING):
            # Line 0 marks code that several lines share. The call that it came through still tells.
            if position := self._position(node):
                positions.append(position)
            if "inlinedAt" not in node:
                break
            node = self._node(node["inlinedAt"])
        return Location(positions[0], tuple(positions[1:])) if positions else None

    def _position(self, node: dict[str, str]) -> Position | None:
        holder = node if "file" in node else self._node(node.get("scope", ""))
        file = self._node(holder.get("file", ""))
        name, line = _string(file, "filename"), _number(node, "line")
        if not name or not line:
            return None
        return Position(_string(file, "directory"), name, line, _number(node, "column"))


def _string(node: dict[str, str], field: str) -> str:
    value = node.get(field, "")
    return text_of(value) if value.startswith('"') else ""


def _number(node: dict[str, str], field: str) -> int:
    value = node.get(field, "")
    return int(value) if value.isascii() and value.isdigit() and len(value) < 10 else 0
