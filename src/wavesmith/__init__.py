"""A compiler back end, checker and emulator for AMD GPU kernels. See docs/python.md."""

from wavesmith.errors import Error, ExecutionError, InputError, InternalError, Unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wavesmith.api import compile, load
    from wavesmith.checker.inputs import check
    from wavesmith.codeobject.reader import CodeObject
    from wavesmith.emulator.image_arguments import Image, Sampler
    from wavesmith.emulator.launch import Local, run
    from wavesmith.repair.driver import fix
    from wavesmith.report.explain import explain

__all__ = [
    "CodeObject",
    "Error",
    "ExecutionError",
    "Image",
    "InputError",
    "InternalError",
    "Local",
    "Sampler",
    "Unsupported",
    "check",
    "compile",
    "explain",
    "fix",
    "load",
    "run",
]

# Each is imported when first used, so that a compile does not wait for NumPy.
_HOMES = {
    "CodeObject": "codeobject.reader",
    "Image": "emulator.image_arguments",
    "Local": "emulator.launch",
    "Sampler": "emulator.image_arguments",
    "check": "checker.inputs",
    "compile": "api",
    "explain": "report.explain",
    "fix": "repair.driver",
    "load": "api",
    "run": "emulator.launch",
}


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version("wavesmith")
    if name not in _HOMES:
        raise AttributeError(f"module 'wavesmith' has no attribute '{name}'")
    value = getattr(__import__(f"wavesmith.{_HOMES[name]}", fromlist=[name]), name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return __all__
