"""Read LLVM IR text into a syntax tree."""
