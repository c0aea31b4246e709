"""A cursor over one line of assembly, for the expression evaluator and the instruction parser."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError

_WORD_CHARACTERS: Final = frozenset(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$@"
)
_SHOWN_CHARACTERS: Final = 24


class Scanner:
    """`position` is always at the end or at a character that is not a space."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.advance(0)

    def advance(self, count: int) -> None:
        position = self.position + count
        while position < len(self.text) and ord(self.text[position]) <= 32:
            position += 1
        self.position = position

    def peek(self) -> str:
        """The next character; "" at the end."""
        return self.text[self.position] if self.position < len(self.text) else ""

    def take(self, character: str) -> bool:
        if self.peek() != character:
            return False
        self.advance(1)
        return True

    def expect(self, character: str) -> None:
        if not self.take(character):
            raise self.expected(f"'{character}'")

    def word(self) -> str:
        """Take a name or a number; "" if neither comes next."""
        start = end = self.position
        while end < len(self.text) and self.text[end] in _WORD_CHARACTERS:
            end += 1
        self.advance(end - start)
        return self.text[start:end]

    def take_call(self, name: str) -> bool:
        """Take `name(`, in any letter case."""
        start = self.position
        if self.word().lower() == name and self.take("("):
            return True
        self.position = start
        return False

    def quoted(self) -> str:
        """Take a string, and return it with its quotes and escapes as they stand."""
        start = self.position
        end = start + 1
        while end < len(self.text) and self.text[end] != self.text[start]:
            end += 2 if self.text[end] == "\\" else 1
        if end >= len(self.text):
            raise InputError("the closing quote is missing")
        self.advance(end + 1 - start)
        return self.text[start : end + 1]

    def since(self, start: int) -> str:
        return self.text[start : self.position].rstrip()

    def expected(self, what: str) -> InputError:
        rest = self.text[self.position : self.position + _SHOWN_CHARACTERS]
        return InputError(f"expected {what} at '{rest}'" if rest else f"expected {what} at the end")
