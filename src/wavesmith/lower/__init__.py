"""Lower the syntax tree of a kernel to generic code on values of at most 64 bits."""
