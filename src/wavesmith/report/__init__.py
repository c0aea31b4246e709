"""`explain`: one page that says what limits a kernel, and shows why. See docs/explain.md."""
