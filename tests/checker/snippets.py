"""Short programs for the checker's tests. Instructions are separated by `|` or by new lines."""

from wavesmith.checker.inputs import check

CDNA = ("gfx90a", "gfx942", "gfx950")
RDNA = ("gfx1100", "gfx1201")


def program(code):
    rows = [row.strip() for row in code.replace("|", "\n").strip().split("\n")]
    return "\n".join([*rows, "s_endpgm", ""])


def faults(code, target, **options):
    return check(program(code), target, notes=False, **options)


def mends(code, target, **options):
    """The line and the mend of each error and warning."""
    return [(each.line, *each.mend) for each in faults(code, target, **options)]


def kinds(code, target, **options):
    return [each.kind for each in faults(code, target, **options)]


def notes(code, target, **options):
    """The line, the kind and the replacement of each note, in code that has no fault."""
    found = check(program(code), target, **options)
    assert all(each.severity == "note" for each in found), found
    return [(each.line, each.kind, *each.mend) for each in found]
