"""Print the call table of all C files under a folder as libclang resolves it.

Usage: python c_calls.py REPO [COMPILER FLAG...]    (flags are relative to REPO)
Calls written in a macro's arguments count. Calls that the compiler did not see (an inactive
branch, a file with a missing header) are found by tree-sitter and marked unknown.
"""

import ctypes
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import tree_sitter_c
from clang.cindex import (
    Cursor,
    Diagnostic,
    File,
    Index,
    LinkageKind,
    TranslationUnit,
    c_object_p,
    conf,
)
from clang.cindex import CursorKind as Kind
from project_files import relative, source
from tree_sitter import Language, Node, Parser

os.chdir(sys.argv[1])
parser = Parser(Language(tree_sitter_c.language()))
WRAPPERS = (Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR)


@cache
def lines(path: str) -> list[bytes]:
    return source(path).split(b"\n")


def written_at(cursor: Cursor) -> tuple[str | None, int, int]:
    """(path or None, line, offset) of a token; for a macro's argument, where it was typed."""
    file, line, offset = c_object_p(), ctypes.c_uint(), ctypes.c_uint()
    outputs = ctypes.byref(file), ctypes.byref(line), None, ctypes.byref(offset)
    conf.lib.clang_getFileLocation(cursor.location, *outputs)
    return relative(File(file).name) if file else None, line.value, offset.value


def syntax(path: str) -> Iterator[Node]:
    stack = [parser.parse(source(path)).root_node]
    while stack:
        node = stack.pop()
        stack.extend(node.named_children)
        yield node


@cache
def variants(path: str) -> dict[str, set[tuple[str, int]]]:
    """A file's function definitions in every branch of its conditionals, by name."""
    found = defaultdict(set)
    for node in syntax(path):
        if node.type == "function_definition":
            while inner := node.child_by_field_name("declarator"):
                node = inner
            found[node.text.decode()].add((path, node.start_point[0] + 1))
    return found


exported, sites, seen, macros = defaultdict(set), [], set(), set()
for file in sorted(Path().rglob("*.c")):
    options = TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    unit = Index.create().parse(
        str(file), ["-ferror-limit=0", "-w", *sys.argv[2:]], options=options
    )
    errors = [d for d in unit.diagnostics if d.severity >= Diagnostic.Error]
    if errors:
        print(file, len(errors), errors[0].spelling, file=sys.stderr)
    if any(d.severity == Diagnostic.Fatal for d in errors):
        continue
    expanded, declared, defined = set(), defaultdict(set), defaultdict(set)
    for top in unit.cursor.get_children():
        if top.kind not in (Kind.MACRO_INSTANTIATION, Kind.FUNCTION_DECL):
            continue
        at = written_at(top)
        if at[0] is None:
            continue
        if top.kind == Kind.MACRO_INSTANTIATION:
            expanded.add(at)
            macros.add(top.spelling)
            continue
        declared[top.spelling].add(at[:2])
        if not top.is_definition():
            continue
        defined[top.spelling].add(at[:2])
        if top.linkage == LinkageKind.EXTERNAL:
            exported[top.spelling].add(at[:2])
        if at in seen:
            continue
        seen.add(at)
        for node in top.walk_preorder():
            kind = node.kind
            if kind == Kind.FUNCTION_DECL and (local := written_at(node))[0]:
                declared[node.spelling].add(local[:2])
            if kind != Kind.CALL_EXPR:
                continue
            callee = next(node.get_children())
            while callee.kind in WRAPPERS and (inner := next(callee.get_children(), None)):
                callee = inner
            if callee.kind not in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR):
                continue
            name, site, target = callee.spelling, written_at(callee), callee.referenced
            if (
                site[0]
                and site not in expanded
                and source(site[0]).startswith(name.encode(), site[2])
            ):
                direct = target is not None and target.kind == Kind.FUNCTION_DECL
                sites.append((*site[:2], name, direct, declared, defined))

for path, line, name, direct, declared, defined in sites:
    bodies = defined[name] or exported[name]
    bodies = bodies.union(*(variants(body[0])[name] for body in bodies))
    if not direct or (declared[name] and not bodies):
        targets = [("?", 0)]
    else:
        targets = bodies | declared[name] or [("-", 0)]
    for target in targets:
        if not target[1] or name.encode() in lines(target[0])[target[1] - 1]:
            print(path, line, name, *target, sep="\t")
        elif target in bodies:  # a macro made the definition's name
            print(path, line, name, "?", 0, sep="\t")

resolved = {site[:3] for site in sites}
for file in sorted(Path().rglob("*.[ch]")):
    for node in syntax(str(file)):
        if node.type == "call_expression":
            callee = node.child_by_field_name("function")
            callee = callee.child_by_field_name("field") or callee
            site = str(file), callee.start_point[0] + 1, callee.text.decode(errors="replace")
            is_macro = site[2] in macros and site[2] not in exported
            if callee.type.endswith("identifier") and site not in resolved and not is_macro:
                print(*site, "?", 0, sep="\t")
