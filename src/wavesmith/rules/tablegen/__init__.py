"""LLVM's GlobalISel combine rules: importing them from TableGen, and proving them."""
