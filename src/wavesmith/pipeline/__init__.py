"""The compiler as a whole: its passes in order, and the checks between them."""
