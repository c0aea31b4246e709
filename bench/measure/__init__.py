"""The measures of `python -m bench`. They read LLVM's tools' output and use none of our stages."""
