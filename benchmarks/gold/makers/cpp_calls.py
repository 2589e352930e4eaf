"""Print the call table of some C++ files, and of the project's headers, as libclang resolves it.

Usage: python cpp_calls.py REPO GLOB [COMPILER FLAG...]    (the glob and flags are relative to REPO)
Operators and constructors are not sites. A call that depends on a template's parameter is unknown.
"""

import os
import sys
from collections import defaultdict
from pathlib import Path

from clang.cindex import Cursor, Diagnostic, Index, conf
from clang.cindex import CursorKind as Kind
from project_files import relative, source

os.chdir(sys.argv[1])
FUNCTIONS = (Kind.FUNCTION_DECL, Kind.CXX_METHOD, Kind.FUNCTION_TEMPLATE)
Place = tuple[str, int]


def place_of(cursor: Cursor) -> Place | None:
    """None outside the project, and where a macro made the name."""
    at = cursor.location
    path = at.file and relative(at.file.name)
    is_written = path and source(path).startswith(cursor.spelling.encode(), at.offset)
    return (path, at.line) if is_written else None


def as_written(function: Cursor) -> Cursor:
    """The template that a function was made from."""
    while template := conf.lib.clang_getSpecializedCursorTemplate(function):
        function = template
    return function


def callee_of(call: Cursor) -> Cursor | None:
    callee = next(call.get_children(), None)
    while callee and callee.kind in (Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR):
        callee = next(callee.get_children(), None)
    is_name = callee and callee.kind in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR)
    return callee if is_name and callee.spelling.isidentifier() else None


declared: dict[str, set[Place]] = defaultdict(set)  # by each function's unique name
called: set[tuple[Place, str, str]] = set()
seen: set[tuple[str, int]] = set()
for file in sorted(Path().glob(sys.argv[2])):
    unit = Index.create().parse(str(file), ["-xc++", "-w", *sys.argv[3:]])
    if errors := [each for each in unit.diagnostics if each.severity >= Diagnostic.Error]:
        print(file, len(errors), errors[0].spelling, file=sys.stderr)
        continue
    for top in unit.cursor.get_children():
        path = top.location.file and relative(top.location.file.name)
        if not path or (path, top.location.offset) in seen:
            continue
        seen.add((path, top.location.offset))
        for node in top.walk_preorder():
            if node.kind in FUNCTIONS and (place := place_of(node)):
                declared[as_written(node).get_usr()].add(place)
            elif node.kind == Kind.CALL_EXPR and (callee := callee_of(node)):
                target, site = node.referenced, place_of(callee)
                if site and target and target.spelling == callee.spelling:
                    unique = as_written(target).get_usr() if target.kind in FUNCTIONS else "?"
                    called.add((site, callee.spelling, unique))

for site, name, unique in sorted(called):
    for target in declared.get(unique) or [("?" if unique == "?" else "-", 0)]:
        print(*site, name, *target, sep="\t")
