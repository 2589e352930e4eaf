"""The grammar forgives wrong indentation, so a suggested edit is tried with Python's own parser."""

import ast

STRICT_PARSER = ast.parse
