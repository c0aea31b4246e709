"""An assembler for the syntax of llvm-mc: what llc and Triton print, and what people write."""

from wavesmith.assembler.driver import assemble

__all__ = ["assemble"]
