"""Change single instructions of an assembly file, and leave every other character as it is.

Rows are numbered from 0. New instructions stay with their row until `Text.settle`, so the numbers
hold through a round of edits.
"""

from __future__ import annotations

import re
from typing import Final

from wavesmith.checker.allow import allows_next, split_rows

_BLOCK_COMMENT: Final = r"/\*.*?\*/"
_LABEL: Final = r'(?:[\w.$\\@&()]+|"[^"]*")[ \t]*:'
# What comes before the instruction: the end of a comment from above, then comments and labels.
_ROW: Final = re.compile(
    rf"(?P<lead>\ufeff?(?:(?:(?!/[*/]|;).)*?\*/)?(?:[ \t]|{_BLOCK_COMMENT}|{_LABEL})*+)"
    r"(?P<code>.*?)(?P<tail>[ \t]*(?:(?:;|//|/\*).*?)?(?:\r\n|\r|\n|))\Z",
    re.DOTALL,
)
_FROM_PC: Final = re.compile(r"(@(?:gotpc)?rel32@(lo|hi)[ \t]*\+[ \t]*)(\d+)\b")
_LONGEST_ADDRESS_SEQUENCE: Final = 64  # rows


class Row:
    """`line` is the line of the original that this one is, or that it was added before."""

    def __init__(self, text: str, line: int, is_new: bool) -> None:
        self.line = line
        self.is_new = is_new
        self.text = text

    def parts(self) -> tuple[str, str, str]:
        """Indentation and labels, the statement, and the comment with the line ending."""
        match = _ROW.match(self.text)
        assert match is not None
        return match["lead"], match["code"], match["tail"]


class Change:
    def __init__(self, line: int, old: str, new: str) -> None:
        self.line = line  # in the original
        self.old = old
        self.new = new  # any number of lines


class Text:
    def __init__(self, text: str) -> None:
        self.original = split_rows(text)
        self.rows = [Row(row, number, False) for number, row in enumerate(self.original, 1)]
        ending = re.search(r"\r\n|\r|\n", text)
        self.newline = ending.group() if ending else "\n"
        self._added: dict[int, list[Row]] = {}  # before each row

    def __str__(self) -> str:
        return "".join(row.text for row in self.rows)

    def code(self, index: int) -> str:
        return self.rows[index].parts()[1]

    def run_before(self, index: int) -> list[int]:
        """The rows, nearest first, that control must pass just before this one, up to a label."""
        found: list[int] = []
        while index and len(found) < 4 and not _holds_more(self.rows[index].parts()[0]):
            index -= 1
            if self.code(index):
                found.append(index)
        return found

    def insert(self, index: int, lines: list[str]) -> None:
        """Put instructions before the one in this row, but after its labels."""
        row = self.rows[index]
        lead, code, tail = row.parts()
        indent = _indent(lead)
        added = [Row(indent + line + self.newline, row.line, True) for line in lines]
        if _holds_more(lead):
            added.insert(0, Row(lead.rstrip() + self.newline, row.line, True))
            row.text = indent + code + tail
        elif index and allows_next(self.rows[index - 1].text):
            index -= 1
        self._added.setdefault(index, []).extend(added)
        self._move_addends(index, len(lines))

    def replace(self, index: int, lines: list[str]) -> None:
        """Put other instructions, or none, in the place of this row's. Its comment stays."""
        if len(lines) > 1:
            self.insert(index, lines[:-1])
        row = self.rows[index]
        lead, _, tail = row.parts()
        if lines:
            row.text = lead + lines[-1] + tail
            return
        rest = lead + tail.lstrip(" \t") if tail.strip() else lead.rstrip() + tail
        row.text = rest if rest.strip() else ""
        self._move_addends(index, -1)

    def settle(self) -> None:
        rows: list[Row] = []
        for index, row in enumerate(self.rows):
            rows += self._added.get(index, [])
            if row.text:
                rows.append(row)
        self.rows, self._added = rows, {}

    def changes(self) -> list[Change]:
        now: dict[int, str] = {}
        for row in self.rows:
            now[row.line] = now.get(row.line, "") + row.text
        changed = [(n, old) for n, old in enumerate(self.original, 1) if now.get(n) != old]
        return [Change(n, old, now.get(n, "")) for n, old in changed]

    def _move_addends(self, index: int, dwords: int) -> None:
        """`name@rel32@lo+4` counts the bytes from `s_getpc_b64`, and some now come or go."""
        start = index - 1
        while start >= 0 and "s_getpc" not in self.rows[start].text:
            start -= 1
            if index - start > _LONGEST_ADDRESS_SEQUENCE:
                return
        halves: set[str] = set()
        end = min(start + _LONGEST_ADDRESS_SEQUENCE, len(self.rows)) if start >= 0 else 0
        for at in range(start + 1, end):
            row = self.rows[at]
            match = _FROM_PC.search(row.text)
            if "s_getpc" in row.text or (match and match[2] in halves):
                return
            if match:
                halves.add(match[2])
                addend = str(int(match[3]) + (4 * dwords if at >= index else 0))
                row.text = row.text[: match.start(3)] + addend + row.text[match.end(3) :]


def _holds_more(lead: str) -> bool:
    """Whether a label, a byte order mark or the end of a comment comes before the instruction."""
    return re.sub(_BLOCK_COMMENT, "", lead).strip(" \t") != ""


def _indent(lead: str) -> str:
    spaces = lead[: len(lead) - len(lead.lstrip(" \t"))]
    return spaces or ("\t" if _holds_more(lead) else "")
