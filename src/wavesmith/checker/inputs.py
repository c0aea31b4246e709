"""Check whatever a user has: assembly, a code object, or a bundle or program that holds some."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

from wavesmith.assembler import assemble
from wavesmith.checker.explain import findings_of, unreadable
from wavesmith.checker.finding import Finding
from wavesmith.checker.unit import Unit
from wavesmith.codeobject.bundle import find_code_objects, is_binary
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import Error, InputError
from wavesmith.files import as_paths, decode_text, read_bytes, refuse_file_name
from wavesmith.isa.target import find_target

Source = CodeObject | bytes | str | os.PathLike[str]


class Reader:
    """How to read input. The arguments are those of `check`."""

    def __init__(
        self,
        target: str = "",
        include_dirs: list[str] | None = None,
        defines: dict[str, int] | None = None,
        wave_size: int = 0,
    ) -> None:
        self.target = target
        self.processor = find_target(target, wave_size).name if target else ""
        self.include_dirs = as_paths(include_dirs or [])
        self.defines = defines
        self.wave_size = wave_size

    def assembly(self, text: str, file: str) -> Unit:
        if file.endswith(".ll"):
            raise InputError("this is LLVM IR; compile it first, and check the result", 0, file)
        made = assemble(text, self.target, file, self.include_dirs, self.defines, self.wave_size)
        module = made.partial.module
        if self.wave_size and not made.partial.kernels:  # only a descriptor could record it
            module.target = find_target(module.target.id, self.wave_size)
        return Unit(made.partial, file, made, text)

    def code_object(self, code: CodeObject, file: str) -> Unit:
        if self.processor and code.target.name != self.processor:
            raise InputError(f"the code object is for {code.target.name}, not {self.processor}")
        return Unit(code, file)


def check(
    source: Source,
    target: str = "",
    include_dirs: list[str] | None = None,
    defines: dict[str, int] | None = None,
    wave_size: int = 0,
    notes: bool = True,
) -> list[Finding]:
    """The missing and needless waits and nops, in address order.

    A str is assembly, and a Path is a file of any kind. `target` is for assembly that names none,
    and picks from a bundle. `include_dirs` and `defines` are the assembler's -I and --defsym.
    """
    reader = Reader(target, include_dirs, defines, wave_size)
    if isinstance(source, CodeObject):
        with working_on(""):
            return findings_of(reader.code_object(source, ""), notes)
    contents, file = read_source(source)
    with working_on(file):
        if isinstance(contents, str):
            return _use_up(reader.assembly(contents, file), notes)
        return _check_binary(contents, file, reader, notes)


@contextmanager
def working_on(file: str) -> Iterator[None]:
    """Errors that name no file are about this one.

    The cycle collector rests meanwhile: it would scan the growing code over and over.
    """
    was_collecting = gc.isenabled()
    if was_collecting:  # or another thread's `enable` just before would be undone for good
        gc.disable()
    try:
        yield
    except Error as error:
        error.file = error.file or file
        raise
    finally:
        if was_collecting:
            gc.enable()


def read_source(source: Source) -> tuple[str | bytes, str]:
    """Text or binary contents, and the name of the file if there is one."""
    if isinstance(source, str):
        refuse_file_name(source)
        return source, ""
    file = os.fspath(source) if isinstance(source, os.PathLike) else ""
    data = read_bytes(file) if isinstance(source, os.PathLike) else bytes(source)
    if is_binary(data):
        return data, file
    decode_text(data, file)  # for its message; a byte order mark has to stay for `fix`
    return data.decode(), file


def _use_up(unit: Unit, notes: bool) -> list[Finding]:
    findings = findings_of(unit, notes)
    unit.discard()
    return findings


def _check_binary(data: bytes, file: str, reader: Reader, notes: bool) -> list[Finding]:
    found: list[Finding] = []
    checked = 0
    for label, contents in find_code_objects(data):
        if not label:
            return _use_up(reader.code_object(CodeObject(contents), file), notes)
        if reader.processor not in label:
            continue
        checked += 1
        name = f"{file}({label})"
        try:
            found += _use_up(Unit(CodeObject(contents), name), notes)
        except Error as error:  # the other entries are still worth checking
            found.append(unreadable(name, error.message))
    if not checked:
        raise InputError(f"the file holds no code for {reader.processor or 'an AMD GPU'}")
    return found
