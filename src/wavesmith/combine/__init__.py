"""Build generic code, simplifying it on the way."""
