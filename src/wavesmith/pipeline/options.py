"""What a user can ask of a compile."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir.core import Matcher
from wavesmith.ir.kernel import KernelFunction
from wavesmith.isa.target import Target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_FEWEST_VGPRS: Final = 8


class Options:
    def __init__(self) -> None:
        self.target = ""  # from the input, if empty
        self.fp_contract = False
        self.max_vgprs = 0  # VGPRs and AGPRs together; 0 is no cap
        self.jobs = 1  # processes for one module; with more, the result prints as a disassembly
        self.is_last = False  # the process ends with this compile, so nothing need be freed
        self.validate = False
        self.print_after: list[str] = []  # names of passes, or "all"
        self.show: Callable[[str], object] = print  # takes those listings, and any remarks
        self.watch: Callable[[str, KernelFunction], object] | None = None  # after each pass
        self.matchers: dict[str, Matcher] = {}  # from `rules.custom`
        self.eviction: Callable[[KernelFunction, Target], object] | None = None  # gives a policy
        self.model_file: object = None  # from `model.load.open_model`
        self.include_dirs: list[str] = []  # for assembly and for clang
        self.defines: dict[str, int] = {}  # for assembly
        self.macros: list[str] = []  # for clang, as NAME=VALUE
        self.clang_options: list[str] = []

    def define(self, name: str, value: str) -> None:
        """A macro for clang, and if the value is an integer, a symbol for assembly."""
        self.macros.append(f"{name}={value}")
        try:
            self.defines[name] = int(value, 0)
        except ValueError:
            pass


def checked_cap(max_vgprs: object) -> int:
    """What a user gave as the cap on vector registers, or 0 for None."""
    if max_vgprs is None:
        return 0
    cap = int(max_vgprs.__index__()) if hasattr(max_vgprs, "__index__") else 0  # NumPy's too
    if cap < _FEWEST_VGPRS:
        wanted = f"a whole number from {_FEWEST_VGPRS} up"
        raise InputError(f"the cap on VGPRs must be {wanted}, not {max_vgprs!r}")
    return cap
