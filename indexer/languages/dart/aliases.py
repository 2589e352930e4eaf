"""The aliases of the imports that join a library and its parts. No source can spell them."""

PART, PART_OF = "its part", "part of"
