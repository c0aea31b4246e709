"""tinygrad's own LLVM IR renderer, with wavesmith where LLVM would be.

tinygrad compiles in worker processes, and sends each the renderer's class by name. So the classes
must be importable, and all that they need must be in them.
"""

from __future__ import annotations

from typing import Any, ClassVar
from unittest.mock import patch

from tinygrad.device import CompileError, Compiler, Device
from tinygrad.renderer.llvmir import AMDLLVMRenderer

import wavesmith
from wavesmith.cache_key import cache_key
from wavesmith.isa.target import find_target, with_settings


class WavesmithCompiler(Compiler):
    """LLVM IR, as tinygrad renders it, to a code object. `options` go to `wavesmith.compile`."""

    def __init__(self, arch: str, options: dict[str, Any] | None = None) -> None:
        self.arch = arch
        self.options = options or {}
        # It names a table of tinygrad's SQLite cache.
        key = f"compile_{cache_key(self.options)}_{arch}"
        super().__init__("".join(letter if letter.isalnum() else "_" for letter in key))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.arch, self.options)

    def compile(self, src: str) -> bytes:
        try:
            target = with_settings(self.arch, {"cumode": "+"})  # as tinygrad asks of LLVM
            return bytes(wavesmith.compile(src, target, **self.options))
        except wavesmith.Error as error:
            raise CompileError(f"wavesmith: {error}") from error

    def disassemble(self, lib: bytes) -> None:
        print(wavesmith.load(lib).assembly)


class WavesmithRenderer(AMDLLVMRenderer):
    """A subclass may set `options`, which are keywords of `wavesmith.compile`."""

    options: ClassVar[dict[str, Any]] = {}

    def __init__(self, target: Any) -> None:
        # The base class makes its compiler as it starts, which would load LLVM.
        compiler = WavesmithCompiler(target.arch, self.options)
        name = "tinygrad.runtime.support.compiler_llvm.AMDLLVMCompiler"
        with patch(name, return_value=compiler):
            super().__init__(target)
        if not self.is_cdna and not find_target(target.arch).has("rdna"):
            self.tensor_cores: list[Any] = []  # tinygrad takes a chip it does not know for RDNA3


def enable(device: str = "AMD", renderer: type[WavesmithRenderer] = WavesmithRenderer) -> None:
    """Open the device, and make `renderer` its first choice."""
    opened = Device[device]
    opened.renderers = [renderer, *(other for other in opened.renderers if other is not renderer)]
