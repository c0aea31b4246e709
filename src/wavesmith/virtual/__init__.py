"""Assembly with virtual registers; see docs/virtual-registers.md.

The file is read twice. `draft` notes its instructions, `graph` makes each kernel's blocks, and
`values` turns its registers into SSA values for the allocator. `finish` and `descriptor` complete
the kernel, and `rewrite` reads the file again with the finished code in place of the author's.
"""
