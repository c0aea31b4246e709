"""The files that the advisor's commands work on, and compiling one with a given policy."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from wavesmith.advisor.policies import PolicyMaker
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import InputError
from wavesmith.files import read_text
from wavesmith.ir.kernel import KernelFunction
from wavesmith.pipeline.driver import compile_texts
from wavesmith.pipeline.options import Options

ALLOCATED = "scalar-registers"  # the pass after which all spill code is there
FEWEST_VGPRS = 24  # that training and evaluation squeeze a kernel into


@dataclass(frozen=True)
class Source:
    """It holds the text, since a worker may be on another machine."""

    name: str
    text: str
    target: str = ""
    fp_contract: bool = False

    def compile(
        self,
        eviction: PolicyMaker,
        max_vgprs: int = 0,
        watch: Callable[[str, KernelFunction], object] | None = None,
    ) -> CodeObject:
        options = Options()
        options.target = self.target
        options.fp_contract = self.fp_contract
        options.max_vgprs = max_vgprs
        options.eviction = eviction
        options.watch = watch
        options.show = lambda remark: None
        return compile_texts([self.text], [self.name], options)


def read_sources(paths: Iterable[str], target: str = "", fp_contract: bool = False) -> list[Source]:
    """Each file, and the `.ll` files anywhere under each folder, in order."""
    files: list[Path] = []
    for path in map(Path, paths):
        found = [path]
        if path.is_dir():
            found = sorted(file for file in path.rglob("*.[lL][lL]") if file.is_file())
        if not found:
            raise InputError("there is no .ll file in this folder", 0, str(path))
        files += found
    names = dict.fromkeys(map(str, files))
    return [Source(name, read_text(name), target, fp_contract) for name in names]
