"""wavesmith as Triton's back end, and its emulator as Triton's device. See docs/triton.md."""

import importlib.util

if importlib.util.find_spec("triton") is None:
    raise ModuleNotFoundError("wavesmith.triton needs Triton: pip install 'triton==3.9.*'")

from wavesmith.triton.device import emulate, launch
from wavesmith.triton.hook import disable, enable
from wavesmith.triton.tensor import Tensor

__all__ = ["Tensor", "disable", "emulate", "enable", "launch"]
