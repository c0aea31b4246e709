"""A finding, as the command line and the Python interface give it."""

from __future__ import annotations

from wavesmith.debuginfo.location import Location


class Place:
    """An instruction or a macro use that a finding involves."""

    def __init__(self, file: str, line: int | None, address: int | None, text: str) -> None:
        self.file = file
        self.line = line
        self.address = address
        self.text = text
        self.role = ""
        self.source: Location | None = None  # from debug information

    def __str__(self) -> str:
        if self.line is None:
            return f"{self.file}:{self.address or 0:#x}".removeprefix(":")
        return f"{self.file}:{self.line}" if self.file else f"line {self.line}"

    def __reduce__(self) -> tuple[object, ...]:
        state = {"role": self.role, "source": self.source}
        return Place, (self.file, self.line, self.address, self.text), state

    def to_json(self) -> dict[str, object]:
        place: dict[str, object] = {"file": self.file, "line": self.line, "address": self.address}
        source = self.source.to_json() if self.source else None
        return {"role": self.role, **place, "text": self.text, "source": source}


class Finding:
    """`line` is None in a code object. `offset` counts bytes from the start of the code's section.

    `address` is the one that a disassembler shows.
    """

    def __init__(
        self, severity: str, kind: str, kernel: str, offset: int | None, message: str, place: Place
    ) -> None:
        self.severity = severity
        self.kind = kind
        self.kernel = kernel
        self.offset = offset
        self.message = message
        self.place = place
        self.mend: list[str] = []  # to add before the instruction; in a note, to replace it
        self.trail: list[Place] = []  # from the cause to the instruction, with their macro uses

    @property
    def file(self) -> str:
        return self.place.file

    @property
    def line(self) -> int | None:
        return self.place.line

    @property
    def address(self) -> int | None:
        return self.place.address

    @property
    def source(self) -> Location | None:
        return self.place.source

    def __str__(self) -> str:
        return f"{self.place}: {self.severity}: {self.message} [{self.kind}]"

    def __repr__(self) -> str:
        return f"<{self}>"

    def __reduce__(self) -> tuple[object, ...]:
        arguments = (self.severity, self.kind, self.kernel, self.offset, self.message, self.place)
        return Finding, arguments, {"mend": self.mend, "trail": self.trail}

    def to_json(self) -> dict[str, object]:
        return {
            "severity": self.severity,
            "kind": self.kind,
            "kernel": self.kernel,
            "line": self.line,
            "offset": self.offset,
            "message": self.message,
            "file": self.file,
            "address": self.address,
            "source": self.source.to_json() if self.source else None,
            "mend": self.mend,
            "trail": [place.to_json() for place in self.trail],
        }
