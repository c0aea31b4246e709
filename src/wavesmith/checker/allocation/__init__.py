"""Prove that a register allocation kept the meaning of the code (after regalloc2's checker).

    snapshot = Snapshot(kernel)
    allocate_vectors(kernel, target)
    faults = check_allocation(snapshot, kernel, target)

It looks at real instructions only, and shares no logic with `regalloc`. It follows the graph that
the function has at the time: the lanes' for vector registers, and the wave's for scalar ones.
"""
