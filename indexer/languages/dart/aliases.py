"""The aliases of the imports that bring no names. No source can spell them."""

PART, PART_OF = "its part", "part of"
# The library that a condition may load. The `target` of its term is the default module.
ALTERNATIVE = "on another platform"
