"""A compiler back end, checker and emulator for AMD GPU kernels."""

from wavesmith.errors import Error

__all__ = ["Error"]
