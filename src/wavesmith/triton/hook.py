"""Replace the last two stages of Triton's AMD pipeline, `amdgcn` and `hsaco`.

Triton calls the hook in two ways. On every launch it passes nothing, and adds the answer to its
cache keys: without that it would serve LLVM's binary. For a compile it passes the stages.
"""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Callable
from typing import Any

from triton import knobs

import wavesmith
from wavesmith.cache_key import cache_key

Metadata = dict[str, Any]
Stage = Callable[[Any, Metadata], Any]

_LOG = logging.getLogger("wavesmith.triton")


def enable(*, fallback: bool = False, **options: Any) -> None:
    """From now on Triton compiles for AMD GPUs through wavesmith.

    A kernel that we refuse raises `wavesmith.Unsupported`; with `fallback` it goes to LLVM, and a
    warning is logged. `options` are keywords of `wavesmith.compile`.
    """
    earlier = knobs.runtime.add_stages_inspection_hook
    if isinstance(earlier, _Hook):
        earlier = earlier.earlier
    knobs.runtime.add_stages_inspection_hook = _Hook(earlier, bool(fallback), options)


def disable() -> None:
    """Put back the hook that `enable` found."""
    hook = knobs.runtime.add_stages_inspection_hook
    if isinstance(hook, _Hook):
        knobs.runtime.add_stages_inspection_hook = hook.earlier


class _Hook:
    def __init__(
        self, earlier: Callable[..., Any] | None, fallback: bool, options: dict[str, Any]
    ) -> None:
        self.earlier = earlier
        self.fallback = fallback
        self.options = options
        self.key = cache_key(options) + ("-fallback" if fallback else "")
        self.hash = hashlib.sha256(self.key.encode()).hexdigest()

    def __call__(
        self,
        backend: Any = None,
        stages: dict[str, Stage] | None = None,
        options: Any = None,
        language: Any = None,
        capability: Any = None,
    ) -> tuple[str, str] | None:
        if stages is None:
            key, hash = ("", "") if self.earlier is None else self.earlier()
            return f"{key}{self.key}", f"{hash}{self.hash}"
        if "amdgcn" in stages:  # other vendors' pipelines pass through here too
            ours = _Stages(self, stages, options)
            stages.update(amdgcn=ours.amdgcn, hsaco=ours.hsaco)
        if self.earlier is not None:  # last, so that it sees and may wrap the stages that run
            self.earlier(backend, stages, options, language, capability)
        return None


class _Stages:
    """One compile."""

    def __init__(self, hook: _Hook, stock: dict[str, Stage], triton_options: Any) -> None:
        self.hook = hook
        self.stock = dict(stock)
        self.target = triton_options.arch
        self.fp_contract = triton_options.enable_fp_fusion  # the IR does not say
        self.code: wavesmith.CodeObject | None = None
        self.fell_back = False

    def amdgcn(self, ir: str, metadata: Metadata) -> str:
        try:
            self.code = wavesmith.compile(
                ir, self.target, fp_contract=self.fp_contract, **self.hook.options
            )
        except wavesmith.Error as error:
            if not self.hook.fallback:
                error.add_note("wavesmith.triton.enable(fallback=True) leaves such kernels to LLVM")
                raise
            self.fell_back = True
            assembly: str = self.stock["amdgcn"](ir, metadata)
            _LOG.warning("LLVM compiled %s, which wavesmith did not: %s", metadata["name"], error)
            return assembly
        (metadata["name"],) = self.code.kernels
        return self.code.assembly

    def hsaco(self, assembly: str, metadata: Metadata) -> bytes:
        if self.fell_back:
            return bytes(self.stock["hsaco"](assembly, metadata))
        if self.code is None or assembly != self.code.assembly:  # the user has overridden it
            self.code = wavesmith.compile(assembly, self.target)
            (metadata["name"],) = self.code.kernels
        return bytes(self.code)
