"""Make a failing kernel small, by edits that keep it well defined and still failing."""

import time
from collections.abc import Callable, Iterator

from .case import Case, make_case
from .model import Function, Kernel, Node, Pointer, Undefined, Vector, const, zero
from .printer import print_kernel

Edit = list[tuple[object, str, object]]  # attributes to set: owner, name, value


def _without(kernel: Kernel, doomed: set) -> Edit:
    return [
        (block, "statements", [each for each in block.statements if each not in doomed])
        for function in kernel.functions()
        for block in function.reachable_blocks()
        if not doomed.isdisjoint(block.statements)
    ]


def _statements(kernel: Kernel) -> list:
    blocks = [block for function in kernel.functions() for block in function.reachable_blocks()]
    return [statement for block in blocks for statement in block.statements]


def _drop_statements(kernel: Kernel, *, effects_only: bool) -> Iterator[Edit]:
    """Runs of statements, from long to short, and from the end, where nothing depends on them."""

    def candidates() -> list:
        loose = [statement for statement in _statements(kernel) if not statement.rigid]
        return [statement for statement in loose if not (effects_only and statement.target)]

    length = len(candidates())
    while length:
        statements = candidates()
        length = min(length, len(statements)) // 2
        for end in range(len(statements), 0, -max(length, 1)):
            yield _without(kernel, set(statements[max(0, end - max(length, 1)) : end]))


def _drop_unread(kernel: Kernel) -> Edit:
    """All assignments whose values reach no effect and no branch."""
    statements = _statements(kernel)
    blocks = [block for function in kernel.functions() for block in function.reachable_blocks()]
    pending = [block.selector for block in blocks if block.selector]
    unread: dict[object, list] = {}
    for statement in statements:
        unread.setdefault(statement.target, []).append(statement)
    pending += [statement.value for statement in unread.pop(None, [])]
    seen: set[Node] = set()
    while pending:
        for node in pending.pop().walk(seen):
            if node.op == "read":
                pending += [statement.value for statement in unread.pop(node.detail, [])]
    return _without(kernel, {statement for group in unread.values() for statement in group})


def _drop_edges(kernel: Kernel) -> Iterator[Edit]:
    for function in kernel.functions():
        for block in function.reachable_blocks():
            for target in dict.fromkeys(block.targets if block.selector else ()):
                if block.selector and block in function.reachable_blocks():
                    yield [(block, "selector", None), (block, "cases", []), _goto(block, [target])]


def _goto(block, targets: list) -> tuple[object, str, object]:
    return block, "targets", targets


def _join_blocks(function: Function) -> Iterator[Edit]:
    """Skip empty blocks, and merge a block with a successor that only it reaches."""
    for block in reversed(function.reachable_blocks()):
        blocks = function.reachable_blocks()
        if block not in blocks or block.selector or block.targets in ([], [block]):
            continue
        (following,) = block.targets
        if sum(other.targets.count(following) for other in blocks) == 1:
            edit = [(block, key, getattr(following, key)) for key in ("selector", "cases")]
            statements = block.statements + following.statements
            yield [*edit, _goto(block, following.targets), (block, "statements", statements)]
        elif not block.statements and block is not blocks[0]:
            yield [
                _goto(other, [following if each is block else each for each in other.targets])
                for other in blocks
                if block in other.targets
            ]


def _replacements(node: Node) -> list[Node]:
    inner = [each for arg in node.args for each in (arg, *arg.args) if each.type == node.type]
    plain = [const(node.type, zero(node.type))]
    if not isinstance(zero(node.type), tuple) or isinstance(node.type, Vector):
        plain.append(const(node.type, 1))
    return [*plain, *inner[:3]]


def _simplify_expressions(kernel: Kernel) -> Iterator[Edit]:
    live = set(kernel.nodes())
    for node in kernel.nodes():
        if node not in live or node.rigid or node.op in ("const", "copy"):
            continue
        if node.type is None or isinstance(node.type, Pointer):
            continue
        # Within an exchange, dropping a barrier would make a race.
        for replacement in _replacements(node)[: 2 if node.op == "seq" else None]:
            yield [(node, "op", "copy"), (node, "args", [replacement]), (node, "flags", ())]
            if node.op == "copy":
                live = set(kernel.nodes())
                break


def _edits(kernel: Kernel) -> Iterator[Edit]:
    yield [(node, "flags", ()) for node in kernel.nodes() if node.flags]
    yield [(kernel.main, "attributes", "")]
    yield from _drop_statements(kernel, effects_only=True)
    yield from _drop_edges(kernel)
    for function in kernel.functions():
        yield from _join_blocks(function)
    yield from _drop_statements(kernel, effects_only=False)
    yield from _simplify_expressions(kernel)


def _apply(edit: Edit) -> Edit:
    """Make the edit, and return the one that undoes it."""
    undo = [(owner, name, getattr(owner, name)) for owner, name, _ in edit]
    for owner, name, value in edit:
        setattr(owner, name, value)
    return undo


class _Search:
    def __init__(self, kernel: Kernel, fails: Callable[[Case], bool]) -> None:
        self.kernel = kernel
        self.fails = fails
        self.best = make_case(kernel)
        self.passing: set[str] = set()

    def still_fails(self) -> bool:
        text = print_kernel(self.kernel)
        if text == self.best.text or text in self.passing:
            return text == self.best.text
        try:
            case = make_case(self.kernel)
        except Undefined:
            return False
        if self.fails(case):
            self.best = case
        else:
            self.passing.add(text)
        return self.best is case

    def attempt(self, edit: Edit, *, tidy: bool) -> bool:
        """Keep the edit if the kernel still fails. With `tidy`, what it leaves unread goes too."""
        undo = _apply(edit)
        if tidy:
            undo = _apply(_drop_unread(self.kernel)) + undo
        if self.still_fails():
            return True
        _apply(undo)
        return False


def shrink(kernel: Kernel, fails: Callable[[Case], bool], seconds: float = 60) -> Case:
    """Edit the kernel in place until no edit keeps it failing, or the time is up."""
    search, deadline = _Search(kernel, fails), time.monotonic() + seconds
    before = None
    while search.best.text != before:
        before = search.best.text
        tidy = search.attempt([], tidy=True)  # some faults need dead code
        for edit in filter(None, _edits(kernel)):
            if time.monotonic() > deadline:
                return search.best
            search.attempt(edit, tidy=tidy)
    return search.best
