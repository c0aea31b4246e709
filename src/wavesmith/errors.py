"""The exceptions that wavesmith raises.

No compiled module may subclass them: mypyc puts such a subclass's dictionary where an interpreted
base keeps its weak references, and the garbage collector then crashes.
"""


class Error(Exception):
    """The base of all our exceptions. `line` is 1-based, and 0 when there is none."""

    def __init__(self, message: str, line: int = 0, file: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.line = line
        self.file = file

    def __str__(self) -> str:
        if self.file:
            place = f"{self.file}:{self.line}" if self.line else self.file
            return f"{place}: {self.message}"
        return f"line {self.line}: {self.message}" if self.line else self.message

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.message, self.line, self.file)


class InputError(Error):
    """The input is malformed."""


class Unsupported(Error):
    """The input is well formed, but uses something that we do not handle."""


class ExecutionError(Error):
    """A kernel did something in the emulator that is wrong on hardware."""


class InternalError(Error):
    """One of our own checks found that a pass broke its contract."""


class NeedsAllocation(Unsupported):
    """The file has virtual registers, which `wavesmith.virtual` reads."""


class BranchTooFar(InternalError):
    """`relax_branches` was not run, or needs more slack."""


def printable(line: str) -> str:
    """Names come from the input, and must not steer a terminal."""
    if line.isprintable():
        return line
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
