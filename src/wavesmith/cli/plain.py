"""Parse a plain command line without argparse, which takes a quarter of a small compile's time.

`PlainParser` learns its options from the same `add_argument` calls. It gives up on all that is not
plain: help, mistakes, abbreviations, and values that need converting. Those are left to argparse.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CONSTANTS = ("store_true", "store_const")


class Arguments:
    """Stands for `argparse.Namespace`."""


class PlainParser:
    """For a command with one list of files."""

    def __init__(self) -> None:
        self._options: dict[str, dict[str, Any]] = {}
        self._defaults: dict[str, Any] = {}
        self._files = ""

    def add_argument(self, *names: str, **option: Any) -> None:
        if not names[0].startswith("-"):
            self._files = names[0]
            return
        name = next((name for name in names if name.startswith("--")), names[0])
        option.setdefault("dest", name.lstrip("-").replace("-", "_"))
        unset = False if option.get("action") == "store_true" else None
        self._defaults.setdefault(option["dest"], option.get("default", unset))
        self._options |= dict.fromkeys(names, option)

    def parse(self, words: list[str]) -> Arguments | None:
        arguments = Arguments()
        values = vars(arguments)
        values |= self._defaults
        rest = list(words)
        while rest:
            if _is_option(rest[0]):
                if not self._take_option(rest, values):
                    return None
            elif self._files in values:  # argparse wants the files together
                return None
            else:
                values[self._files] = []
                while rest and not _is_option(rest[0]):
                    values[self._files].append(rest.pop(0))
        return arguments if self._files in values else None

    def _take_option(self, rest: list[str], values: dict[str, Any]) -> bool:
        word = rest.pop(0)
        name, joined, value = word.partition("=")
        if name not in self._options and word[2:].isdigit():  # -O3
            name, joined, value = word[:2], "=", word[2:]
        option = self._options.get(name)
        if option is None:
            return False
        if option.get("action") in _CONSTANTS:
            values[option["dest"]] = option.get("const", True)
            return not joined
        if not joined and rest:
            value = rest.pop(0)
        values[option["dest"]] = value
        is_plain = not option.keys() & {"action", "type", "nargs"}
        is_allowed = value in option.get("choices", [value])
        return is_plain and is_allowed and value != "" and not _is_option(value)


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"
