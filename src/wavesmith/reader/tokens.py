"""Split IR text into tokens, and walk them.

Most of a compile's input is instructions without quotes or comments, and for those a few calls
of `str.replace` and `str.split` are several times faster than any pattern.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError

END: Final = "\n"  # the token that ends a line
_PUNCTUATION: Final = ",()[]{}<>=*"
_HEX: Final = "0123456789abcdefABCDEF"


def pad(text: str) -> str:
    for mark in _PUNCTUATION:
        if mark in text:
            text = text.replace(mark, f" {mark} ")
    return text


def split_line(text: str, line: int) -> list[str]:
    """The tokens of any line. A string keeps its quotes, and whatever sigil precedes it."""
    tokens: list[str] = []
    pieces = text.split('"')
    for index, piece in enumerate(pieces):
        if index % 2 == 0:
            code, comment, _ = piece.partition(";")
            tokens += pad(code).split()
            if comment:
                break
        elif index == len(pieces) - 1:
            raise InputError("a string is not closed", line)
        elif pieces[index - 1].endswith(("%", "@", "!", "c", "$")):
            tokens[-1] += f'"{piece}"'
        else:
            tokens.append(f'"{piece}"')
    return tokens


def without_comment(text: str) -> str:
    pieces = text.split('"')
    for index in range(0, len(pieces), 2):  # those outside strings
        if ";" in pieces[index]:
            return '"'.join([*pieces[:index], pieces[index].partition(";")[0]])
    return text


def unescape(token: str) -> bytes:
    """The bytes of a quoted string."""
    first, *escaped = token[token.index('"') + 1 : -1].replace("\\\\", "\\5C").split("\\")
    data = bytearray(first.encode())
    for piece in escaped:
        if len(piece) >= 2 and piece[0] in _HEX and piece[1] in _HEX:
            data.append(int(piece[:2], 16))
            data += piece[2:].encode()
        else:
            data += b"\\" + piece.encode()
    return bytes(data)


def is_number(word: str) -> bool:
    """Whether int() takes it, and gives what fits 64 bits."""
    return word.isascii() and word.isdigit() and len(word) < 20


def text_of(token: str) -> str:
    return unescape(token).decode("utf-8", "replace")


def name_of(token: str) -> str:
    """A name without its sigil and quotes."""
    return text_of(token) if token.endswith('"') else token[1:]


class Cursor:
    """A position in the lines of a file. An item may go on over several lines."""

    def __init__(self, text: str) -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.lines = text.split("\n")
        self.padded = pad(text).split("\n")
        self.line = 0  # of the current tokens, counted from 1
        self.tokens = [END]
        self.position = 0

    def next_line(self) -> bool:
        """Move to the next line that has a token; False at the end of the text."""
        while self.line < len(self.lines):
            padded = self.padded[self.line]
            self.line += 1
            if '"' in padded or ";" in padded:
                tokens = split_line(self.lines[self.line - 1], self.line)
            else:
                tokens = padded.split()
            if tokens:
                tokens.append(END)
                self.tokens = tokens
                self.position = 0
                return True
        return False

    def peek(self) -> str:
        return self.tokens[self.position]

    def upcoming(self) -> str:
        """The next token, even if that is on a later line."""
        if self.position == len(self.tokens) - 1 and not self.next_line():
            raise self.error("the file ends too early")
        return self.tokens[self.position]

    def take(self) -> str:
        token = self.upcoming()
        self.position += 1
        return token

    def accept(self, token: str) -> bool:
        if self.tokens[self.position] == token:
            self.position += 1
            return True
        return False

    def expect(self, token: str) -> None:
        found = self.take()
        if found != token:
            raise self.unexpected(f"'{token}'", found)

    def more(self, closer: str) -> bool:
        """In a list: whether another item follows, else step past the closing bracket."""
        if self.upcoming() == closer:
            self.position += 1
            return False
        self.accept(",")
        return True

    def number(self) -> int:
        token = self.take()
        if not is_number(token):
            raise self.unexpected("a number", token)
        return int(token)

    def bracketed(self) -> str:
        """Step past a bracket and all up to its partner, and give the text between them."""
        words: list[str] = []
        depth = 0
        while True:
            token = self.take()
            if token == "(" or token == "{" or token == "[":
                depth += 1
            elif token == ")" or token == "}" or token == "]":
                depth -= 1
            words.append(token)
            if depth <= 0:
                return " ".join(words[1:-1])

    def error(self, message: str) -> InputError:
        return InputError(message, self.line)

    def unexpected(self, wanted: str, found: str) -> InputError:
        shown = "the end of the line" if found == END else repr(found[:60])
        return self.error(f"expected {wanted}, found {shown}")
