"""What a user can ask of a compile."""

from __future__ import annotations

from collections.abc import Callable

from wavesmith.ir.core import Matcher
from wavesmith.ir.kernel import KernelFunction


class Options:
    def __init__(self) -> None:
        self.target = ""  # from the input, if empty
        self.fp_contract = False
        self.validate = False
        self.print_after: list[str] = []  # names of passes, or "all"
        self.show: Callable[[str], object] = print  # takes those listings, and any remarks
        self.watch: Callable[[str, KernelFunction], object] | None = None  # after each pass
        self.matchers: dict[str, Matcher] = {}  # from `rules.custom`
        self.model_path = ""  # a scheduling model; the shipped one, if empty
        # For assembly.
        self.include_dirs: list[str] = []
        self.defines: dict[str, int] = {}
