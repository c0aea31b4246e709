"""The names of an assembly file, and the values of expressions over them.

A name may be set many times. An expression sees the value that each name has where the expression
stands, or, for a name not yet defined, the first that it gets.

Sections have no address until they are linked. To learn how a value depends on one, we evaluate
with every section at 0, then with that one far away, and compare.
"""

from __future__ import annotations

import re
from typing import Final

from wavesmith.assembler.source import NAME, STRING
from wavesmith.codeobject import elf
from wavesmith.codeobject.elf import ElfSymbol, Section
from wavesmith.errors import InputError
from wavesmith.isa.expression import Functions, evaluate

_SYMBOL: Final = re.compile(f"{NAME}|{STRING}")
_QUOTE_ESCAPE: Final = re.compile(r'\\(["\\])')
_FAR_AWAY: Final = 0x1357_9BDF_2468_ACE1
_MAX_PLACES: Final = 16


class Name:
    """One definition of a name: a label, a number, or an expression that has no value yet."""

    def __init__(self, symbol: ElfSymbol) -> None:
        self.symbol = symbol
        self.defined = False
        self.is_label = False
        self.value: Value | None = None
        self.expression: Expression | None = None


class Expression:
    def __init__(self, text: str) -> None:
        self.text = text
        self.names: dict[str, Name] = {}  # by their spelling in the text
        self.kind = 0  # the relocation that a suffix such as @rel32@lo asks for


class Value:
    """The address of `symbol`, if any, less the start of `origin`, if any, plus `addend`."""

    def __init__(
        self, addend: int, symbol: ElfSymbol | None = None, origin: Section | None = None
    ) -> None:
        self.addend = addend
        self.symbol = symbol
        self.origin = origin

    def is_number(self) -> bool:
        return self.symbol is None and self.origin is None


def symbol_name(text: str) -> str:
    """A name, without its quotes if it has any."""
    if not _SYMBOL.fullmatch(text) or text == '""' or "\0" in text:
        raise InputError(f"expected a name, not '{text}'")
    return _QUOTE_ESCAPE.sub(r"\1", text[1:-1]) if text.startswith('"') else text


class Symbols:
    def __init__(self, section: Section) -> None:
        self.section = section  # whose end is `.`
        self.functions: Functions = {}
        self.complete = False  # once it is, a name still undefined belongs to another file
        self.constants: dict[str, int] = {}  # the names that now stand for numbers
        self.names: dict[str, Name] = {}
        self._numbered: dict[str, int] = {}  # how often each of `1:`, `2:`, ... has occurred

    def name(self, text: str) -> Name:
        if text not in self.names:
            self.names[text] = Name(ElfSymbol(text))
        return self.names[text]

    def is_defined(self, text: str) -> bool:
        return text in self.names and self.names[text].defined

    def define_label(self, text: str) -> ElfSymbol:
        name = self.name(text)
        if name.defined:
            raise InputError(f"'{text}' is already defined")
        name.defined = name.is_label = True
        name.symbol.section, name.symbol.offset_bytes = self.section, self.section.size_bytes
        name.value = Value(0, name.symbol)
        return name.symbol

    def define_numbered_label(self, digits: str) -> ElfSymbol:
        count = self._numbered[digits] = self._numbered.get(digits, 0) + 1
        return self.define_label(f".L{digits}:{count}")

    def set_number(self, text: str, number: int) -> None:
        self._redefine(text).value = Value(number)
        self.constants[text] = number

    def set(self, text: str, definition: str) -> None:
        number = evaluate(definition, self.constants.get, self.functions)
        if number is not None:
            self.set_number(text, number)
            return
        expression = self.capture(definition)
        value = self._evaluate(expression) if _is_ready(expression) else None
        if value is not None and value.is_number():
            self.set_number(text, value.addend)
            return
        name = self._redefine(text)
        name.value, name.expression = value, expression
        self.constants.pop(text, None)

    def constant(self, text: str) -> int:
        """The value of an expression that must be a number here and now."""
        number = evaluate(text, self.constants.get, self.functions)
        return self.number(self.capture(text)) if number is None else number

    def number_of(self, word: str) -> int | None:
        """The number that a name stands for by now, if it stands for one."""
        if word in self.constants:
            return self.constants[word]
        name = self.names.get(word.strip('"'))
        if name is None or name.is_label or not name.defined:
            return None
        try:
            return self.constant(word)
        except InputError:
            return None  # it is an address, or it waits for a later name

    def number(self, expression: Expression) -> int:
        value = self.resolve(expression)
        if value.symbol is not None and value.symbol.section is None:
            raise InputError(f"'{value.symbol.name}' is not defined")
        if not value.is_number() or expression.kind:
            raise InputError(f"'{expression.text}' is an address, where a number is needed")
        return value.addend

    def capture(self, text: str) -> Expression:
        """The expression, with each name tied to its present or next definition."""
        expression = Expression(text)
        words: list[str] = []
        evaluate(text, words.append, self.functions)
        for word in words:
            end = word.rfind('"') + 1 or len(word.partition("@")[0])
            expression.names[word] = self._look_up(word[:end])
            if word[end:]:
                kind = word[end + 1 :].lower()
                if kind not in elf.RELOCATION_KINDS:
                    raise InputError(f"unknown relocation '{word[end:]}'")
                expression.kind = elf.RELOCATION_KINDS[kind]
        return expression

    def resolve(self, expression: Expression) -> Value:
        """The value. Until the file is `complete`, every name in it must be defined."""
        # Chains of definitions can be long, so this is a loop and not a recursion.
        stack = [(name, False) for name in expression.names.values()]
        opened: set[Name] = set()
        while stack:
            name, expanded = stack.pop()
            inner = name.expression
            if name.value is None and inner is None and not self.complete:
                raise InputError(f"'{name.symbol.name}' is not defined yet")
            if name.value is not None or inner is None:
                continue
            if expanded:
                name.value = self._evaluate(inner)
            elif name in opened:
                raise InputError(f"'{name.symbol.name}' is defined in terms of itself")
            else:
                opened.add(name)
                stack += [(name, True), *[(other, False) for other in inner.names.values()]]
        return self._evaluate(expression)

    def _redefine(self, text: str) -> Name:
        name = self.name(text)
        if name.is_label:
            raise InputError(f"'{text}' is already a label")
        if name.defined:
            name = self.names[text] = Name(name.symbol)
        name.defined = True
        return name

    def _look_up(self, reference: str) -> Name:
        if reference == ".":
            here = Name(ElfSymbol("", self.section, self.section.size_bytes))
            here.value = Value(0, here.symbol)
            return here
        if not reference[:1].isdigit():
            return self.name(symbol_name(reference))
        digits = reference[:-1]
        count = self._numbered.get(digits, 0) + (reference[-1] in "fF")
        return self.name(f".L{digits}:{count}")

    def _evaluate(self, expression: Expression) -> Value:
        values = [name.value or Value(0, name.symbol) for name in expression.names.values()]
        places: dict[object, ElfSymbol] = {}  # a symbol for each section or undefined name
        for value in values:
            if value.origin is not None:
                raise InputError(f"'{expression.text}' mixes addresses from several sections")
            if value.symbol is not None:
                places.setdefault(value.symbol.section or value.symbol, value.symbol)
        if len(places) > _MAX_PLACES:
            raise _not_linear(expression, places)
        result = Value(self._compute(expression, values, None))
        at_zero = result.addend
        for place, symbol in places.items():
            shift = (self._compute(expression, values, place) - at_zero) % (1 << 64)
            if shift == _FAR_AWAY and result.symbol is None:
                result.symbol = symbol
                result.addend -= symbol.offset_bytes
            elif shift == (1 << 64) - _FAR_AWAY and result.origin is None and symbol.section:
                result.origin = symbol.section
            elif shift or symbol.section is None:
                raise _not_linear(expression, places)
        return result

    def _compute(self, expression: Expression, values: list[Value], moved: object) -> int:
        numbers: dict[str, int] = {}
        for word, value in zip(expression.names, values, strict=True):
            numbers[word] = value.addend
            if value.symbol is not None:
                numbers[word] += value.symbol.offset_bytes
                if (value.symbol.section or value.symbol) is moved:
                    numbers[word] += _FAR_AWAY
        result = evaluate(expression.text, numbers.get, self.functions)
        assert result is not None
        return result


def _is_ready(expression: Expression) -> bool:
    return all(name.value is not None for name in expression.names.values())


def _not_linear(expression: Expression, places: dict[object, ElfSymbol]) -> InputError:
    for symbol in places.values():
        if symbol.section is None:
            return InputError(f"'{symbol.name}' is not defined")
    return InputError(f"'{expression.text}' is neither a number nor an address plus a number")
