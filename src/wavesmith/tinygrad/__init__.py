"""wavesmith as tinygrad's AMD compiler, and its emulator as a device. See docs/tinygrad.md."""

import importlib.util
import sys

if importlib.util.find_spec("tinygrad") is None:
    raise ModuleNotFoundError("wavesmith.tinygrad needs tinygrad: pip install 'tinygrad==0.14.*'")

from wavesmith.tinygrad import device
from wavesmith.tinygrad.renderer import WavesmithCompiler, WavesmithRenderer, enable

__all__ = ["WavesmithCompiler", "WavesmithRenderer", "enable"]

# tinygrad finds the device WAVESMITH by importing this name.
sys.modules["tinygrad.runtime.ops_wavesmith"] = device
