"""Read types, attributes and operands."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir import generic as g
from wavesmith.reader import syntax, types
from wavesmith.reader.floats import parse_float
from wavesmith.reader.syntax import Module, Statement, Value
from wavesmith.reader.tokens import END, Cursor, name_of, text_of, unescape
from wavesmith.reader.types import Type

MAX_NESTING: Final = 64
MAX_INTEGER_BITS: Final = 4096
MAX_VECTOR_ELEMENTS: Final = 4096

FLAGS: Final = {
    "nuw": g.NUW,
    "nsw": g.NSW,
    "disjoint": g.DISJOINT,
    "nneg": g.NNEG,
    "inbounds": g.INBOUNDS,
    "nusw": g.INBOUNDS,
    "exact": 0,
    "samesign": 0,
    "nnan": g.NNAN,
    "ninf": g.NINF,
    "nsz": g.NSZ,
    "arcp": g.ARCP,
    "contract": g.CONTRACT,
    "afn": g.AFN,
    "reassoc": g.REASSOC,
    "fast": g.FAST_MATH,
}
_ATTRIBUTES: Final = frozenset(
    """align alignstack allocalign allocptr byref byval captures dead_on_return dead_on_unwind
    dereferenceable dereferenceable_or_null elementtype immarg initializes inreg nest noalias
    nocapture noext nofpclass nofree nonnull noundef range readnone readonly returned signext sret
    writable writeonly zeroext""".split()
)
_WORDS: Final = {
    "undef": syntax.UNDEFINED,
    "poison": syntax.UNDEFINED,
    "zeroinitializer": syntax.ZERO,
}
_CLOSERS: Final = {"<": ">", "[": "]", "{": "}"}


class ValueReader(Cursor):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.module = Module()
        self.types = self.module.types
        self.type_lines: dict[str, int] = {}  # where each named type is defined
        self.aliases: dict[str, str] = {}  # the function that each stands for
        self.locals: dict[str, Value] = {}
        self.first_uses: dict[str, int] = {}  # the lines of locals that are not yet defined
        self.references: dict[str, int] = {}  # those of the function or global being read
        self.constants: dict[Type, dict[str, Value]] = {}
        self.depth = 0

    def enter(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unsupported(f"types or constants nest more than {MAX_NESTING} deep", self.line)

    def type(self) -> Type:
        token = self.take()
        type = self.types.known.get(token)
        if type is None:
            self.enter()
            type = self._compound_type(token)
            self.depth -= 1
        while self.tokens[self.position] == "*" or self.tokens[self.position] == "addrspace":
            type = self.types.pointer(self.address_space())  # a typed pointer
            self.expect("*")
        return type

    def address_space(self) -> int:
        if not self.accept("addrspace"):
            return 0
        self.expect("(")
        space = self.number()
        self.expect(")")
        return space

    def _compound_type(self, token: str) -> Type:
        if token == "ptr":
            return self.types.pointer(self.address_space())
        if token == "{" or (token == "<" and self.peek() == "{"):
            return self._struct_type(token, "")
        if token == "<" or token == "[":
            if self.peek() == "vscale":
                raise Unsupported("scalable vectors are not supported", self.line)
            count = self.number()
            self.expect("x")
            element = self.type()
            self.expect(_CLOSERS[token])
            if token == "[":
                return self.types.array(count, element)
            if not 0 < count <= MAX_VECTOR_ELEMENTS:
                raise Unsupported(f"vectors have 1 to {MAX_VECTOR_ELEMENTS} elements", self.line)
            if element.kind in (types.VOID, types.VECTOR, types.ARRAY, types.STRUCT):
                raise self.error(f"a vector cannot hold {element.name}")
            return self.types.vector(count, element)
        if token[0] == "i" and token[1:].isascii() and token[1:].isdigit():
            if len(token) > 5 or not 0 < int(token[1:]) <= MAX_INTEGER_BITS:
                limit = f"an integer has 1 to {MAX_INTEGER_BITS} bits"
                raise Unsupported(f"the type {token} is not supported: {limit}", self.line)
            return self.types.integer(int(token[1:]))
        if token in self.type_lines:
            return self._named_type(token)
        if token == "target":
            return Type(types.OTHER, f"target({self.bracketed()})")
        raise self.unexpected("a type", token)

    def _struct_type(self, opener: str, name: str) -> Type:
        if opener == "<":
            self.expect("{")
        fields: list[Type] = []
        while self.more("}"):
            fields.append(self.type())
        if opener == "<":
            self.expect(">")
        return self.types.struct(fields, opener == "<", name)

    def _named_type(self, name: str) -> Type:
        """Read its definition now, wherever in the file that is."""
        line, tokens, position = self.line, self.tokens, self.position
        self.line = self.type_lines[name]
        self.next_line()
        self.position = 3
        self.types.known[name] = type = Type(types.OTHER, name)  # until complete
        if self.peek() == "{" or self.tokens[3:5] == ["<", "{"]:
            del self.types.known[name]
            type = self._struct_type(self.take(), name)
        elif self.peek() != "opaque":
            self.types.known[name] = type = self.type()
        self.line, self.tokens, self.position = line, tokens, position
        return type

    def flags(self) -> int:
        flags = 0
        while self.tokens[self.position] in FLAGS:
            flags |= FLAGS[self.take()]
        return flags

    def attributes(self, found: dict[str, str] | None = None) -> Type | None:
        """Step past a parameter's attributes, noting them in `found`. Gives a byref's type."""
        pointee: Type | None = None
        while True:
            name = self.tokens[self.position]
            if name not in _ATTRIBUTES and name[0] != '"':
                return pointee
            self.position += 1
            argument = ""
            if name == "byref" or name == "byval":
                self.expect("(")
                pointee = self.type()
                self.expect(")")
            elif self.peek() == "(":
                argument = self.bracketed()
            elif name == "align":
                argument = str(self.number())
            elif self.accept("="):
                argument = text_of(self.string())
            if found is not None:
                found[name] = argument

    def string(self) -> str:
        token = self.take()
        if not token.endswith('"'):
            raise self.unexpected("a string", token)
        return token

    def typed_value(self) -> Value:
        return self.value(self.type())

    def value(self, type: Type) -> Value:
        token = self.take()
        value = self.locals.get(token)
        if value is not None:
            if value.type is not type:
                raise self.error(f"{token} has the type {value.type.name}, not {type.name}")
            return value
        if token[0] == "%":
            self.first_uses[token] = self.line
            return self.new_local(token, type)
        if token[0] == "@" and type.kind == types.POINTER and not type.unsupported:
            value = Value(syntax.GLOBAL, type, self.global_name(token))
            self.references.setdefault(value.name, self.line)
            return value
        known = self.constants.get(type)
        if known is None:
            known = self.constants[type] = {}
        value = known.get(token)
        if value is None:
            position, line = self.position, self.line
            self.enter()
            value = self._constant(token, type)
            self.depth -= 1
            if position == self.position and line == self.line:
                known[token] = value
        return value

    def global_name(self, token: str) -> str:
        name = name_of(token)
        return self.aliases.get(name, name)

    def new_local(self, token: str, type: Type) -> Value:
        value = Value(syntax.LOCAL, type, token, len(self.locals))
        self.locals[token] = value
        return value

    def _constant(self, token: str, type: Type) -> Value:
        if type.unsupported:
            raise Unsupported(f"the type {type.unsupported} is not supported", self.line)
        if token in _WORDS:
            return Value(_WORDS[token], type)
        if token in _CLOSERS:
            return self._aggregate(token, type)
        if token == "splat" and type.kind == types.VECTOR:
            self.expect("(")
            value = Value(syntax.AGGREGATE, type)
            value.elements = [self._element(type.element)] * type.count
            self.expect(")")
            return value
        if token.startswith('c"'):
            data = unescape(token)
            if type.kind != types.ARRAY or type.element.bits != 8 or type.count != len(data):
                raise self.error(f"a string of {len(data)} bytes is not a {type.name}")
            return Value(syntax.STRING, type, data.decode("latin-1"))
        if token.endswith("nan") and self.peek() == "(":
            token += f"({self.bracketed()})"
        elif token.isalpha() and (self.peek() == "(" or self.peek() in FLAGS):
            value = Value(syntax.EXPRESSION, type)
            value.statement = statement = self.expression(token)
            if statement.type is not type:
                raise self.error(f"the expression is a {statement.type.name}, not a {type.name}")
            return value
        return Value(syntax.NUMBER, type, "", self._number_bits(token, type))

    def expression(self, opcode: str) -> Statement:
        raise NotImplementedError

    def _number_bits(self, token: str, type: Type) -> int:
        try:
            if type.kind == types.INT:
                if type.bits == 1 and token in ("true", "false"):
                    return int(token == "true")
                number = int(token[1:], 16) if token[1:3] == "0x" else int(token)
                return number & (1 << type.bits) - 1
            if type.kind == types.FLOAT or type.kind == types.BFLOAT:
                return parse_float(token, type)
        except (ValueError, OverflowError):
            pass
        if type.kind == types.POINTER and token == "null":
            return 0
        raise self.unexpected(f"a value of type {type.name}", token)

    def _aggregate(self, opener: str, type: Type) -> Value:
        packed = opener == "<" and self.accept("{")
        value = Value(syntax.AGGREGATE, type)
        value.elements = []
        is_struct = type.kind == types.STRUCT
        count = len(type.fields) if is_struct else type.count
        if not is_struct and type.element is type:
            raise self.unexpected(f"a value of type {type.name}", opener)
        while self.more("}" if packed else _CLOSERS[opener]):
            index = len(value.elements)
            if index == count:
                raise self.error(f"too many elements for {type.name}")
            value.elements.append(self._element(type.fields[index] if is_struct else type.element))
        if len(value.elements) < count:
            raise self.error(f"too few elements for {type.name}")
        if packed:
            self.expect(">")
        return value

    def _element(self, type: Type) -> Value:
        value = self.typed_value()
        if value.type is not type or value.kind == syntax.LOCAL:
            raise self.error(f"expected a constant of type {type.name}")
        if type.kind == types.FLOAT and self.tokens[self.position - 1] == "undef":
            # Programs scale the unset last lane of a float4 by 0, which a NaN would survive.
            return Value(syntax.ZERO, type)
        return value

    def metadata(self) -> str:
        """A reference to metadata, or a node written in place, as text."""
        token = self.take()
        if token[0] != "!":
            raise self.unexpected("metadata", token)
        if self.peek() == "(" or (token == "!" and self.peek() != END):
            return "!{" + self.bracketed() + "}"
        return token
