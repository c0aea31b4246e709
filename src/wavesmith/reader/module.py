"""Read a module of LLVM IR: LLVM 22's text, and the later spellings that Triton prints.

Debug metadata is read past. Ensures: every local and label is defined, every block ends in its
only terminator, and the operands of each instruction have types that fit it.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError, Unsupported
from wavesmith.ir.cfg import add_edge
from wavesmith.reader.statements import StatementReader
from wavesmith.reader.syntax import BasicBlock, Definition, Global, Module, Parameter, Statement
from wavesmith.reader.tokens import END, is_number, name_of, split_line, text_of

_TERMINATORS: Final = frozenset(("br", "switch", "ret", "unreachable"))
_TAIL_MARKS: Final = frozenset(("tail", "musttail", "notail"))
_SKIPPED: Final = frozenset(("declare", "source_filename", "uselistorder", "uselistorder_bb"))
_PRIVATE: Final = ("internal", "private")
_PREFIXES: Final = frozenset(
    """internal private external weak weak_odr linkonce linkonce_odr common appending extern_weak
    available_externally dso_local dso_preemptable default hidden protected unnamed_addr
    local_unnamed_addr externally_initialized""".split()
)


def read_module(text: str) -> Module:
    return _ModuleReader(text).read()


class _ModuleReader(StatementReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.groups: dict[str, dict[str, str]] = {}
        self.next_number = 0  # the name of the next local or block that is given none

    def read(self) -> Module:
        self._index()
        while self.next_line():
            first = self.take()
            if first == "define":
                self._function()
            elif first[0] == "@":
                self._global(name_of(first))
            elif first == "attributes":
                group = self.take()
                self.expect("=")
                self.expect("{")
                self.groups[group] = self._function_attributes("}")
            elif first == "target":
                if self.accept("triple"):
                    self.expect("=")
                    self.module.triple = text_of(self.string())
            elif first == "module":
                raise Unsupported("module-level assembly is not supported", self.line)
            elif first in self.type_lines:
                self.position = 3
                if self.peek() == "{":
                    self.bracketed()
            elif first not in _SKIPPED and first[0] not in "$^":
                raise self.unexpected("a function, a global or metadata", first)
        for function in self.module.functions.values():
            for name in [name for name in function.attributes if name.startswith("#")]:
                function.attributes.update(self.groups.get(name, {}))
        return self.module

    def _index(self) -> None:
        """Find named types, which may be used early, and set metadata aside as text."""
        for index, line in enumerate(self.lines):
            if line.startswith("  ") and " = type " not in line:
                if not line.startswith("  !") and not line.startswith("   "):
                    continue
            line = line.lstrip()
            if line.startswith("!"):
                name, equals, node = line.partition("=")
                if equals and " " not in name.strip():  # or it continues the line before
                    self.module.metadata[name.strip()] = node
                    self.padded[index] = ""
            elif line.startswith("%") and "type" in line:
                tokens = split_line(line, index + 1)
                if tokens[1:3] == ["=", "type"]:
                    self.type_lines[tokens[0]] = index

    def _global(self, name: str) -> None:
        line = self.line
        self.expect("=")
        words: list[str] = []
        while self.peek() in _PREFIXES:
            words.append(self.take())
        space = self.address_space()
        self.accept("externally_initialized")
        kind = self.take()
        if kind == "alias":
            self._function_alias(name)
            return
        if kind != "global" and kind != "constant":
            raise Unsupported(f"@{name}: '{kind}' is not supported", line)
        if name in self.module.globals:
            raise self.error(f"@{name} is defined twice")
        variable = self.module.globals[name] = Global(name, line, self.type(), space)
        self.references = variable.references
        variable.constant = kind == "constant"
        variable.exported = not any(word in _PRIVATE for word in words)
        if "external" not in words and "extern_weak" not in words:
            variable.initializer = self.value(variable.type)
        while self.peek() != END:
            if self.take() == "align":
                variable.align_bytes = max(self.number(), 1)

    def _function_alias(self, name: str) -> None:
        """LLVM prints these before any function, and so before their uses."""
        self.type()
        if self.peek() != "(":
            raise Unsupported(f"@{name}: an alias of a variable is not supported", self.line)
        self.bracketed()
        self.expect(",")
        self.type()
        target = self.take()
        if target[0] != "@":
            raise Unsupported(f"@{name}: an alias of an expression is not supported", self.line)
        self.aliases[name] = self.global_name(target)

    def _function_attributes(self, closer: str) -> dict[str, str]:
        found: dict[str, str] = {}
        while self.upcoming() != closer:
            name = self.take()
            if name[0] == "!":
                found[name] = self.metadata()
            elif self.peek() == "(":
                found[name] = self.bracketed()
            else:
                value = self.take() if self.accept("=") else ""
                name = text_of(name) if name.endswith('"') else name
                found[name] = text_of(value) if value.endswith('"') else value
        self.position += 1
        return found

    def _function(self) -> None:
        line = self.line
        while self.peek() in _PREFIXES:
            self.position += 1
        convention = ""
        if self.peek().startswith(("amdgpu_", "spir_")) or self.peek().endswith("cc"):
            convention = self.take()
        self.attributes()
        returns = self.type()
        token = self.take()
        if token[0] != "@":
            raise self.unexpected("the function's name", token)
        function = Definition(name_of(token), line, returns)
        function.convention = convention
        if function.name in self.module.functions:
            raise self.error(f"{token} is defined twice")
        self.module.functions[function.name] = function
        self.labels = {}
        self.references = function.references
        self.next_number = 0
        self.expect("(")
        while self.more(")"):
            function.parameters.append(self._parameter())
        function.attributes = self._function_attributes("{")
        self.makes_flat_pointers = False
        self._body(function)
        function.makes_flat_pointers = self.makes_flat_pointers
        self._check_references(function)
        function.value_count = len(self.locals)
        self.locals = {}

    def _parameter(self) -> Parameter:
        if self.upcoming() == "...":
            raise Unsupported("variadic functions are not supported", self.line)
        type = self.type()
        if type.unsupported:
            raise Unsupported(f"the type {type.unsupported} is not supported", self.line)
        attributes: dict[str, str] = {}
        pointee = self.attributes(attributes)
        name = "%" + self._number_name(self.take()[1:] if self.peek()[0] == "%" else "")
        if name in self.locals:
            raise self.error(f"{name} is defined twice")
        parameter = Parameter(self.new_local(name, type))
        parameter.attributes = attributes
        parameter.pointee = pointee
        return parameter

    def _number_name(self, name: str) -> str:
        name = name or str(self.next_number)
        if is_number(name):
            self.next_number = int(name) + 1
        return name

    def _body(self, function: Definition) -> None:
        block: BasicBlock | None = None
        while True:
            token = self.take()
            if token == "}":
                break
            if token[0] == "#":  # a debug record
                self.position = len(self.tokens) - 1
                continue
            if token[-1] == ":" or (token[0] == '"' and self.accept(":")):
                if block is not None:
                    break
                block = self._start_block(
                    function, text_of(token) if token[0] == '"' else token[:-1]
                )
                continue
            if block is None:
                block = self._start_block(function, "")
            statement = self._instruction(token)
            block.statements.append(statement)
            if statement.opcode in _TERMINATORS:
                self._end_block(function, block, statement)
                block = None
        if block is not None or not function.blocks:
            raise self.error("the block before this line does not end in a branch or a return")

    def _start_block(self, function: Definition, name: str) -> BasicBlock:
        block = self.block(self._number_name(name))
        if block.defined:
            raise self.error(f"the label '{name}' is defined twice")
        block.defined = True
        block.line = self.line
        function.blocks.append(block)
        return block

    def _end_block(self, function: Definition, block: BasicBlock, last: Statement) -> None:
        for target in dict.fromkeys(last.targets):
            if target is function.blocks[0]:
                raise self.error("the entry block cannot be the target of a branch")
            add_edge(block, target)
        if last.opcode == "ret":
            returned = last.operands[0].type if last.operands else self.types.void
            if returned is not function.returns:
                raise self.error(f"the function returns {function.returns.name}")

    def _instruction(self, token: str) -> Statement:
        name = ""
        if token[0] == "%":
            name = token
            self.expect("=")
            token = self.take()
        if token in _TAIL_MARKS:
            token = self.take()
        statement = self.statement(token)
        if statement.type is self.types.void:
            if name:
                raise self.error(f"{name} names an instruction that gives no value")
            return statement
        if not name or name[1:2] <= "9":
            name = "%" + self._number_name(name[1:])
        result = self.locals.get(name)
        if result is None:
            result = self.new_local(name, statement.type)
        elif not self.first_uses.pop(name, 0):
            raise self.error(f"{name} is defined twice")
        elif result.type is not statement.type:
            raise self.error(f"{name} is a {statement.type.name}, but used as {result.type.name}")
        result.statement = statement
        statement.result = result
        return statement

    def _check_references(self, function: Definition) -> None:
        for name, line in self.first_uses.items():
            raise InputError(f"{name} is not defined in @{function.name}", line)
        for block in self.labels.values():
            if not block.defined:
                raise InputError(f"the label '{block.name}' is not defined", block.line)
