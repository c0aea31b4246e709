"""Give each flat pointer the address space that it is known to point into.

Roots are allocas in address space 0, casts to flat, and a kernel's flat arguments, which point to
global memory. A space spreads through address arithmetic, selects and phis; a value that two spaces
reach stays flat. Values are retyped in place, and cast back to flat for every use that is not an
address.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.reader import syntax, types
from wavesmith.reader.syntax import Definition, Module, Statement, Value

_UNREACHED: Final = -1
_SPECIFIC: Final = (g.GLOBAL_SPACE, g.LDS_SPACE, g.CONSTANT_SPACE, g.PRIVATE_SPACE)
_ACCESSES: Final = ("load", "store", "atomicrmw", "cmpxchg")
_TAKE_ANY_SPACE: Final = ("llvm.memcpy", "llvm.memmove", "llvm.memset", "llvm.lifetime")


def infer_spaces(module: Module, function: Definition, is_kernel: bool) -> bool:
    """Says whether it retyped any value."""
    inference = _Inference(module)
    for parameter in function.parameters:
        if is_kernel and parameter.pointee is None and _is_flat(parameter.value):
            inference.spaces[parameter.value] = g.GLOBAL_SPACE
    if not inference.spaces and not function.makes_flat_pointers:
        return False
    statements = [s for block in function.blocks for s in block.statements]
    retyped = inference.solve(statements)
    for s in retyped:
        assert s.result is not None
        s.type = s.result.type = module.types.pointer(inference.spaces[s.result])
    for s in statements:
        inference.fit_operands(s)
    return bool(retyped)


def _is_flat(value: Value) -> bool:
    return value.type.kind == types.POINTER and value.type.space == g.FLAT_SPACE


def _pointer_operands(s: Statement) -> range:
    """Those that the result is made from, if it is a pointer."""
    if s.opcode == "getelementptr" or s.opcode == "bitcast" or s.opcode == "addrspacecast":
        return range(1)
    if s.opcode == "select":
        return range(1, 3)
    return range(len(s.operands) if s.opcode == "phi" else 0)


class _Inference:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.spaces: dict[Value, int] = {}  # of values that were flat

    def solve(self, statements: list[Statement]) -> list[Statement]:
        """Gives those whose result is in one space."""
        work: list[Statement] = []
        users: dict[Value, list[Statement]] = {}
        for s in statements:
            if s.result is not None and _is_flat(s.result):
                self.spaces[s.result] = _UNREACHED
                work.append(s)
                for index in _pointer_operands(s):
                    users.setdefault(s.operands[index], []).append(s)
        candidates = list(work)
        work.reverse()
        self._spread(work, users)
        for s in candidates:  # made of nothing but undef
            if s.result is not None and self.spaces[s.result] == _UNREACHED:
                self.spaces[s.result] = g.FLAT_SPACE
                work += users.get(s.result, [])
        self._spread(work, users)
        return [s for s in candidates if s.result is not None and self.spaces[s.result] > 0]

    def _spread(self, work: list[Statement], users: dict[Value, list[Statement]]) -> None:
        while work:
            s = work.pop()
            result = s.result
            assert result is not None
            space = self._space_of_result(s)
            if space != self.spaces[result] and self.spaces[result] != g.FLAT_SPACE:
                self.spaces[result] = space
                work += users.get(result, [])

    def _space_of_result(self, s: Statement) -> int:
        if s.opcode == "alloca":
            return g.PRIVATE_SPACE
        found = _UNREACHED if _pointer_operands(s) else g.FLAT_SPACE
        for index in _pointer_operands(s):
            space = self._space_of(s.operands[index])
            if space != _UNREACHED:
                found = space if found == _UNREACHED or found == space else g.FLAT_SPACE
        return found

    def _space_of(self, value: Value) -> int:
        if value.type.kind != types.POINTER:
            return g.FLAT_SPACE
        if value.type.space in _SPECIFIC:
            return value.type.space
        if value.kind == syntax.EXPRESSION and value.statement is not None:
            return self._space_of_result(value.statement)
        return _UNREACHED if value.kind == syntax.UNDEFINED else self.spaces.get(value, 0)

    def fit_operands(self, s: Statement) -> None:
        derives = s.result is not None and self.spaces.get(s.result, 0) > 0
        addresses = _pointer_operands(s) if derives else self._address_operands(s)
        for index, operand in enumerate(s.operands):
            if operand.type.kind != types.POINTER:
                continue
            if index in addresses:
                space = s.type.space if derives else self._space_of(operand)
                s.operands[index] = self._in_space(operand, space, s.line) if space > 0 else operand
            elif self.spaces.get(operand, 0) > 0:
                s.operands[index] = self._in_space(operand, g.FLAT_SPACE, s.line)
        if s.opcode == "addrspacecast" and s.operands[0].type is s.type:
            s.opcode = "bitcast"

    def _address_operands(self, s: Statement) -> range:
        if s.opcode == "addrspacecast":
            return range(1 if self._space_of(s.operands[0]) == s.type.space else 0)
        if s.opcode in _ACCESSES:
            return range(1)
        return range(len(s.operands) if s.detail.startswith(_TAKE_ANY_SPACE) else 0)

    def _in_space(self, value: Value, space: int, line: int) -> Value:
        """As an expression, which lowering works out where it is used."""
        type = self.module.types.pointer(space)
        if value.type is type:
            return value
        if value.kind == syntax.UNDEFINED:
            return Value(syntax.UNDEFINED, type)
        s = Statement("addrspacecast", type, line)
        s.operands = [value]
        old = value.statement
        if value.kind == syntax.EXPRESSION and old is not None:
            base = self._in_space(old.operands[0], space, line)
            if old.opcode != "getelementptr":
                return base
            s.opcode, s.flags, s.subject = old.opcode, old.flags, old.subject
            s.operands = [base, *old.operands[1:]]
        elif value.type.space == g.PRIVATE_SPACE:
            self.module.makes_private_flat = True
        expression = Value(syntax.EXPRESSION, type)
        expression.statement = s
        return expression
