"""Read instructions, and check that their operands' types fit."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir.generic import FLAT_SPACE, PRIVATE_SPACE
from wavesmith.reader import syntax, types
from wavesmith.reader.syntax import BasicBlock, Statement, Value
from wavesmith.reader.tokens import END, name_of, text_of
from wavesmith.reader.types import Type
from wavesmith.reader.values import ValueReader

INTEGER_OPS: Final = frozenset("add sub mul udiv sdiv urem srem shl lshr ashr and or xor".split())
FLOAT_OPS: Final = frozenset("fadd fsub fmul fdiv frem".split())
_INTS: Final = 1 << types.INT
_FLOATS: Final = 1 << types.FLOAT | 1 << types.BFLOAT
_POINTERS: Final = 1 << types.POINTER
_SCALARS: Final = _INTS | _FLOATS | _POINTERS
# The kinds that each cast takes and gives, and the sign of the change in width if it has one.
CASTS: Final = {
    "trunc": (_INTS, _INTS, -1),
    "zext": (_INTS, _INTS, 1),
    "sext": (_INTS, _INTS, 1),
    "fptrunc": (_FLOATS, _FLOATS, -1),
    "fpext": (_FLOATS, _FLOATS, 1),
    "fptoui": (_FLOATS, _INTS, 0),
    "fptosi": (_FLOATS, _INTS, 0),
    "uitofp": (_INTS, _FLOATS, 0),
    "sitofp": (_INTS, _FLOATS, 0),
    "ptrtoint": (_POINTERS, _INTS, 0),
    "ptrtoaddr": (_POINTERS, _INTS, 0),
    "inttoptr": (_INTS, _POINTERS, 0),
    "addrspacecast": (_POINTERS, _POINTERS, 0),
    "bitcast": (_SCALARS, _SCALARS, 0),
}
_ORDERINGS: Final = frozenset("unordered monotonic acquire release acq_rel seq_cst".split())
_CONVENTIONS: Final = frozenset("ccc fastcc coldcc amdgpu_gfx spir_func".split())
_KEPT_METADATA: Final = frozenset(
    "!fpmath !nontemporal !invariant.load !amdgpu.noclobber !amdgpu.no.fine.grained.memory "
    "!amdgpu.no.remote.memory !amdgpu.ignore.denormal.mode !mmra !llvm.loop".split()
)


class StatementReader(ValueReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.labels: dict[str, BasicBlock] = {}
        self.makes_flat_pointers = False  # in the function being read

    def statement(self, opcode: str) -> Statement:
        s = Statement(opcode, self.types.void, self.line)
        s.flags = self.flags()
        self._operands(s)
        while self.tokens[self.position] != END and self.tokens[self.position] != "}":
            self._suffix(s)
        if s.type.unsupported:
            raise Unsupported(f"the type {s.type.unsupported} is not supported", s.line)
        if opcode == "alloca" and s.type.space == FLAT_SPACE:
            self.makes_flat_pointers = True
        return s

    def expression(self, opcode: str) -> Statement:
        s = Statement(opcode, self.types.void, self.line)
        s.flags = self.flags()
        self.expect("(")
        if opcode in INTEGER_OPS:
            left = self.typed_value()
            s.operands = [left, self._next_operand(left.type)]
            s.type = left.type
        elif opcode in CASTS or opcode == "getelementptr":
            self._operands(s)
        else:
            raise Unsupported(f"the constant expression '{opcode}' is not supported", self.line)
        self.expect(")")
        return s

    def _operands(self, s: Statement) -> None:
        opcode = s.opcode
        if opcode in INTEGER_OPS:
            s.type = self._pair(s, _INTS)
        elif opcode == "call":
            self._call(s)
        elif opcode in CASTS:
            self._cast(s)
        elif opcode in FLOAT_OPS:
            s.type = self._pair(s, _FLOATS)
        elif opcode == "getelementptr":
            self._element_pointer(s)
        elif opcode == "load" or opcode == "store":
            self._load_or_store(s)
        elif opcode == "extractelement" or opcode == "insertelement" or opcode == "shufflevector":
            self._vector_operation(s)
        elif opcode == "phi":
            self._phi(s)
        elif opcode == "icmp" or opcode == "fcmp":
            s.detail = self.take()
            type = self._pair(s, _FLOATS if opcode == "fcmp" else _INTS | _POINTERS)
            s.type = self._shaped_like(type, self.types.i1)
        elif opcode == "select":
            condition = self.typed_value()
            chosen = self._next_operand()
            s.operands = [condition, chosen, self._next_operand(chosen.type)]
            s.type = chosen.type
            if condition.type is not self.types.i1:
                self._require(s, condition.type is self._shaped_like(s.type, self.types.i1))
        elif opcode == "br" or opcode == "switch":
            self._branch(s)
        elif opcode == "fneg" or opcode == "freeze":
            s.operands = [self.typed_value()]
            s.type = s.operands[0].type
            self._require(s, opcode == "freeze" or _is(s.type, _FLOATS))
        else:
            self._rare_operands(s)

    def _rare_operands(self, s: Statement) -> None:
        opcode = s.opcode
        if opcode == "ret":
            type = self.type()
            s.operands = [] if type is self.types.void else [self.value(type)]
        elif opcode == "alloca":
            s.subject = self.type()
            s.type = self.types.pointer(0)
            if self._operand_follows():
                s.operands = [self._next_operand()]
        elif opcode == "extractvalue" or opcode == "insertvalue":
            self._aggregate_operation(s)
        elif opcode == "atomicrmw" or opcode == "cmpxchg":
            self._atomic(s)
        elif opcode != "fence" and opcode != "unreachable":
            raise Unsupported(f"the instruction '{opcode[:60]}' is not supported", self.line)

    def _suffix(self, s: Statement) -> None:
        token = self.take()
        if token == ",":
            token = self.take()
        if token[0] == "!":
            node = self.metadata()
            if token in _KEPT_METADATA:
                _note(s, token, node)
        elif token == "align":
            align = self.number()
            if align & align - 1 or not align:
                raise self.error(f"the alignment {align} is not a power of two")
            _note(s, token, str(align))
        elif token == "addrspace" and s.opcode == "alloca":
            self.position -= 1
            s.type = self.types.pointer(self.address_space())
        elif token in _ORDERINGS:
            _note(s, "failure" if "ordering" in s.words else "ordering", token)
        elif token == "syncscope":
            self.expect("(")
            _note(s, "scope", text_of(self.string()))
            self.expect(")")
        elif s.opcode != "call":
            raise self.unexpected("the end of the instruction", token)
        elif self.peek() == "(" or token == "[":  # an attribute's argument, or operand bundles
            self.position -= token == "["
            self.bracketed()

    def _require(self, s: Statement, fits: bool) -> None:
        if not fits:
            found = ", ".join([operand.type.name for operand in s.operands])
            raise self.error(f"'{s.opcode}' cannot take these types: {found}")

    def _shaped_like(self, shape: Type, element: Type) -> Type:
        return self.types.vector(shape.count, element) if shape.kind == types.VECTOR else element

    def _operand_follows(self) -> bool:
        if self.peek() != ",":
            return False
        token = self.tokens[self.position + 1]
        return token[0] != "!" and token != "align" and token != "addrspace"

    def _next_operand(self, type: Type | None = None) -> Value:
        self.expect(",")
        value = self.typed_value()
        if type is not None and value.type is not type:
            raise self.error(f"expected an operand of type {type.name}, not {value.type.name}")
        return value

    def _pair(self, s: Statement, kinds: int) -> Type:
        type = self.type()
        left = self.value(type)
        self.expect(",")
        s.operands = [left, self.value(type)]
        self._require(s, _is(type, kinds) or type.unsupported != "")
        return type

    def _cast(self, s: Statement) -> None:
        value = self.typed_value()
        self.expect("to")
        s.operands = [value]
        s.type = self.type()
        if s.type.unsupported:
            return
        if s.opcode == "addrspacecast" and value.type.element.space == PRIVATE_SPACE:
            self.module.makes_private_flat = True
        if s.opcode == "addrspacecast" and s.type.space == FLAT_SPACE:
            self.makes_flat_pointers = True
        takes, gives, growth = CASTS[s.opcode]
        change = s.type.bits - value.type.bits
        if s.opcode == "bitcast":
            fits = change == 0
        else:
            fits = s.type.count == value.type.count and (growth == 0 or growth * change > 0)
        if not (fits and _is(value.type, takes) and _is(s.type, gives)):
            raise self.error(f"cannot {s.opcode} {value.type.name} to {s.type.name}")

    def _element_pointer(self, s: Statement) -> None:
        s.subject = self.type()
        s.operands = [self._next_operand()]
        s.type = s.operands[0].type
        self._require(s, _is(s.type, _POINTERS))
        while self._operand_follows():
            index = self._next_operand()
            s.operands.append(index)
            self._require(s, _is(index.type, _INTS))
            if index.type.kind == types.VECTOR:
                self._require(s, s.type.count in (1, index.type.count))
                s.type = self._shaped_like(index.type, s.type.element)

    def _load_or_store(self, s: Statement) -> None:
        self.accept("atomic")
        if self.accept("volatile"):
            _note(s, "volatile", "")
        if s.opcode == "load":
            s.type = self.type()
            s.operands = [self._next_operand()]
        else:
            value = self.typed_value()
            s.operands = [self._next_operand(), value]
        self._require(s, s.operands[0].type.kind == types.POINTER)

    def _atomic(self, s: Statement) -> None:
        self.accept("weak")
        if self.accept("volatile"):
            _note(s, "volatile", "")
        s.detail = self.take() if s.opcode == "atomicrmw" else "cmpxchg"
        s.operands = [self.typed_value(), self._next_operand()]
        s.type = s.operands[1].type
        self._require(s, s.operands[0].type.kind == types.POINTER and _is(s.type, _SCALARS))
        if s.opcode == "cmpxchg":
            s.operands.append(self._next_operand(s.type))
            s.type = self.types.struct([s.type, self.types.i1], False)

    def _vector_operation(self, s: Statement) -> None:
        vector = self.typed_value()
        type = vector.type
        s.operands = [vector]
        self._require(s, type.kind == types.VECTOR)
        if s.opcode == "shufflevector":
            s.operands += [self._next_operand(type), self._next_operand()]
            mask = s.operands[2]
            self._require(s, mask.type.kind == types.VECTOR and mask.kind != syntax.LOCAL)
            s.type = self.types.vector(mask.type.count, type.element)
            return
        s.type = type.element
        if s.opcode == "insertelement":
            s.operands.append(self._next_operand(type.element))
            s.type = type
        s.operands.append(self._next_operand())
        self._require(s, s.operands[-1].type.kind == types.INT)

    def _aggregate_operation(self, s: Statement) -> None:
        s.operands = [self.typed_value()]
        if s.opcode == "insertvalue":
            s.operands.append(self._next_operand())
        s.numbers = []
        member = s.operands[0].type
        while self._operand_follows():
            self.position += 1
            index = self.number()
            if member.kind == types.STRUCT and index < len(member.fields):
                member = member.fields[index]
            elif member.kind == types.ARRAY and index < member.count:
                member = member.element
            else:
                raise self.error(f"{member.name} has no member {index}")
            s.numbers.append(index)
        s.type = member
        if s.opcode == "insertvalue":
            self._require(s, s.operands[1].type is member)
            s.type = s.operands[0].type

    def _phi(self, s: Statement) -> None:
        s.type = self.type()
        s.operands = []
        s.targets = []
        while True:
            self.expect("[")
            s.operands.append(self.value(s.type))
            self.expect(",")
            s.targets.append(self._label())
            self.expect("]")
            if not self._operand_follows():
                return
            self.position += 1

    def block(self, name: str) -> BasicBlock:
        block = self.labels.get(name)
        if block is None:
            block = self.labels[name] = BasicBlock(name, self.line)
        return block

    def _label(self) -> BasicBlock:
        token = self.take()
        if token[0] != "%":
            raise self.unexpected("a label", token)
        return self.block(name_of(token))

    def _next_target(self) -> BasicBlock:
        self.expect(",")
        self.expect("label")
        return self._label()

    def _branch(self, s: Statement) -> None:
        if s.opcode == "br" and self.accept("label"):
            s.targets = [self._label()]
            return
        condition = self.typed_value()
        s.operands = [condition]
        s.targets = [self._next_target()]
        if s.opcode == "br":
            self._require(s, condition.type is self.types.i1)
            s.targets.append(self._next_target())
            return
        self.expect("[")
        while self.more("]"):
            case = self.typed_value()
            s.operands.append(case)
            self._require(s, case.type is condition.type and case.kind == syntax.NUMBER)
            s.targets.append(self._next_target())
        self._require(s, condition.type.kind == types.INT)

    def _call(self, s: Statement) -> None:
        if self.peek() in _CONVENTIONS:
            self.position += 1
        self.attributes()
        self.address_space()
        s.type = self.type()
        if self.peek() == "(":  # the callee's type
            self.bracketed()
        callee = self.take()
        if callee == "asm":
            self._inline_assembly(s)
        elif callee[0] == "@":
            s.detail = self.global_name(callee)
            self.references.setdefault(s.detail, self.line)
        else:
            raise Unsupported("indirect calls are not supported", self.line)
        self.expect("(")
        s.operands = []
        while self.more(")"):
            type = self.type()
            self.attributes()
            s.operands.append(
                self._metadata_operand(type) if type.name == "metadata" else self.value(type)
            )

    def _metadata_operand(self, type: Type) -> Value:
        if self.upcoming()[0] == "!":
            return Value(syntax.METADATA, type, self.metadata())
        self.typed_value()
        return Value(syntax.METADATA, type)

    def _inline_assembly(self, s: Statement) -> None:
        while self.peek() in ("sideeffect", "alignstack", "inteldialect", "unwind"):
            _note(s, self.take(), "")
        s.detail = text_of(self.string())
        self.expect(",")
        _note(s, "constraints", text_of(self.string()))


def _is(type: Type, kinds: int) -> bool:
    return type.kind != types.ARRAY and kinds >> type.element.kind & 1 == 1


def _note(s: Statement, word: str, value: str) -> None:
    if s.words is syntax.NO_WORDS:
        s.words = {}
    s.words[word] = value
