"""Write a gold call table: `ast` finds the call sites, pyright's server resolves them."""

from __future__ import annotations

import argparse
import ast
import fnmatch
import functools
import gzip
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

Target = tuple[str, int]
Callee = ast.Name | ast.Attribute
OUTSIDE: Target = ("-", 0)
UNKNOWN: Target = ("?", 0)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
NAMED = (*FUNCTIONS, ast.ClassDef)
BATCH = 50
HEAP = ["--max-old-space-size=8000", "--max-semi-space-size=128"]


@dataclass
class Module:
    """One parsed file: its call sites and what each declaring token stands for."""

    path: str
    lines: list[str]
    groups: list[list[Callee]] = field(default_factory=list)
    named: dict[tuple[int, str], set[int]] = field(default_factory=dict)
    variables: dict[tuple[int, str], ast.expr | None] = field(default_factory=dict)
    placeholders: set[tuple[int, str]] = field(default_factory=set)
    imports: dict[str, set[str]] = field(default_factory=dict)
    rebound: set[str] = field(default_factory=set)


def statements(body: list[Any]) -> Iterator[ast.AST]:
    """Yield the statements of one scope, looking inside if/try/with/for."""
    for node in body:
        yield node
        if not isinstance(node, NAMED):
            for part in ("body", "orelse", "finalbody", "handlers", "cases"):
                yield from statements(getattr(node, part, []))


def read_scope(module: Module, scope: Any) -> None:
    body = list(statements(scope.body))
    groups: dict[str, set[int]] = {}
    for node in body:
        if isinstance(node, NAMED):
            # Overloads and conditional twins of one name share one set of lines.
            lines = module.named[node.lineno, node.name] = groups.setdefault(node.name, set())
            lines.add(node.lineno)
            if isinstance(node, ast.ClassDef):
                lines.update(
                    member.lineno
                    for member in statements(node.body)
                    if isinstance(member, FUNCTIONS) and member.name in ("__init__", "__new__")
                )
        elif isinstance(node, (ast.Assign, ast.AnnAssign)) and not isinstance(scope, FUNCTIONS):
            plain = isinstance(node, ast.Assign)
            for target in node.targets if plain else [node.target]:
                for name in getattr(target, "elts", [target]):
                    if not isinstance(name, ast.Name):
                        continue
                    if plain and isinstance(node.value, ast.Constant):
                        module.placeholders.add((name.lineno, name.id))
                    else:
                        value = node.value if name is target else None
                        module.variables[name.lineno, name.id] = value


def shadowed_names(module: Module, tree: ast.Module) -> set[str]:
    """The names that may mean different things in different places of the file."""
    bound = [name for _, name in module.named] + list(module.imports)
    top = {node.name for node in tree.body if isinstance(node, NAMED)}
    top |= {
        alias.asname or alias.name
        for node in tree.body
        if isinstance(node, (ast.Import, ast.ImportFrom))
        for alias in node.names
    }
    return module.rebound | {n for n in bound if n not in top or bound.count(n) > 1}


def group_sites(module: Module, tree: ast.Module) -> list[list[Callee]]:
    """List the call sites; those that must resolve alike share a group, to save requests."""
    shadowed = shadowed_names(module, tree)
    groups: dict[object, list[Callee]] = {}
    stack: list[tuple[ast.AST, ast.AST]] = [(tree, tree)]
    while stack:
        node, owner = stack.pop()
        callees = [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", [])
        for callee in callees:
            if isinstance(callee, Callee):
                base, names = callee, []
                while isinstance(base, ast.Attribute):
                    base, names = base.value, [base.attr, *names]
                key: object = callee
                if isinstance(base, ast.Name) and base.id not in shadowed:
                    key = (base.id, *names)
                elif isinstance(base, ast.Name) and base.id == "self" and len(names) == 1:
                    key = (owner, *names) if owner is not tree else callee
                groups.setdefault(key, []).append(callee)
        owner = node if isinstance(node, ast.ClassDef) else owner
        stack += [(child, owner) for child in reversed(list(ast.iter_child_nodes(node)))]
    return list(groups.values())


@functools.cache
def parse(root: Path, path: str) -> Module | None:
    try:
        text = (root / path).read_text(encoding="utf-8-sig")
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        print(f"skipped {path}", file=sys.stderr)
        return None
    module = Module(path, text.split("\n"))
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, *NAMED)):
            read_scope(module, node)
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.split(".")[0]
                module.imports.setdefault(alias.asname or top, set()).add(top)
        elif isinstance(node, ast.ImportFrom):
            top = "." if node.level else (node.module or "").split(".")[0]
            for alias in node.names:
                module.imports.setdefault(alias.asname or alias.name, set()).add(top)
        elif isinstance(node, ast.arg):
            module.rebound.add(node.arg)
        elif (
            isinstance(node, ast.Name)
            and isinstance(node.ctx, ast.Store)
            and (node.lineno, node.id) not in module.placeholders
        ):
            module.rebound.add(node.id)
    module.groups = group_sites(module, tree)
    return module


class Server:
    """A minimal language-server client."""

    def __init__(self, command: list[str], root: Path, settings: dict[str, Any]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.settings, self.last_id = settings, 0
        start = {
            "processId": os.getpid(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": {"workspace": {"configuration": True, "workspaceFolders": True}},
        }
        self.ask("initialize", [start])
        self.send(method="initialized", params={})
        self.send(method="workspace/didChangeConfiguration", params={"settings": None})
        # Requests made before the server has listed the files come back empty.
        while "source file" not in str(self.receive().get("params")):
            pass

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> dict[str, Any]:
        size = 0
        while header := self.process.stdout.readline().strip():
            if header.lower().startswith(b"content-length"):
                size = int(header.split(b":")[1])
        if not size:
            sys.exit("the language server stopped")
        message = json.loads(self.process.stdout.read(size))
        if "method" in message and "id" in message:
            items = (message.get("params") or {}).get("items", [])
            result = [self.settings.get(item.get("section")) for item in items]
            self.send(id=message["id"], result=result or None)
        return message

    def ask(self, method: str, requests: list[Any]) -> list[Any]:
        ids = range(self.last_id + 1, self.last_id + 1 + len(requests))
        self.last_id += len(requests)
        for number, params in zip(ids, requests, strict=True):
            self.send(id=number, method=method, params=params)
        answers: dict[int, Any] = {}
        while len(answers) < len(ids):
            message = self.receive()
            if "method" not in message:
                if "error" in message:
                    print(f"server error: {message['error']}", file=sys.stderr)
                answers[message["id"]] = message.get("result")
        return [answers[number] for number in ids]


def name_of(callee: Callee) -> str:
    return callee.id if isinstance(callee, ast.Name) else callee.attr


@dataclass
class Oracle:
    root: Path
    own_packages: set[str]
    server: Server
    aliases: dict[tuple[str, int, str], set[Target]] = field(default_factory=dict)

    def resolve(self, module: Module, callees: list[Callee]) -> list[set[Target]]:
        requests = []
        for callee in callees:
            before = module.lines[callee.end_lineno - 1].encode()[: callee.end_col_offset]
            column = len(before.decode().encode("utf-16-le")) // 2 - 1
            position = {"line": callee.end_lineno - 1, "character": column}
            document = {"uri": (self.root / module.path).as_uri()}
            requests.append({"textDocument": document, "position": position})
        results = []
        answers = self.server.ask("textDocument/definition", requests)
        for callee, places in zip(callees, answers, strict=True):
            found = {target for place in places or [] for target in self.classify(place)}
            results.append(found or {OUTSIDE if self.foreign(module, callee) else UNKNOWN})
        return results

    def foreign(self, module: Module, callee: ast.expr) -> bool:
        """Tell whether a dotted name starts at an import of a package the repo lacks."""
        while isinstance(callee, ast.Attribute):
            callee = callee.value
        if not isinstance(callee, ast.Name) or callee.id in module.rebound:
            return False
        return not module.imports.get(callee.id, {"."}) & self.own_packages

    def classify(self, place: dict[str, Any]) -> set[Target]:
        file = Path(unquote(urlparse(place["uri"]).path))
        if not file.is_relative_to(self.root):
            return {OUTSIDE}
        module = parse(self.root, file.relative_to(self.root).as_posix())
        if module is None:
            return {UNKNOWN}
        start, end = place["range"]["start"], place["range"]["end"]
        key = start["line"] + 1, module.lines[start["line"]][start["character"] : end["character"]]
        if key in module.named:
            return {(module.path, line) for line in module.named[key]}
        if key in module.placeholders:
            return set()
        if key not in module.variables:
            return {UNKNOWN}
        alias, value = (module.path, *key), module.variables[key]
        if alias not in self.aliases:
            self.aliases[alias] = {(module.path, key[0])}
            if isinstance(value, Callee):
                self.aliases[alias] |= self.resolve(module, [value])[0] - {OUTSIDE, UNKNOWN}
        return self.aliases[alias]


def write(output: Path, rows: set[tuple[str, int, str, str, int]]) -> None:
    table = [("path", "line", "name", "def_path", "def_line"), *sorted(rows)]
    text = "".join("\t".join(map(str, row)) + "\n" for row in table)
    output.write_bytes(gzip.compress(text.encode(), mtime=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--modules", type=Path, required=True, help="node_modules with pyright")
    parser.add_argument("--python", required=True, help="interpreter that has the dependencies")
    parser.add_argument("--extra-path", action="append", default=[], help="another import root")
    parser.add_argument("--only", default="*", help="glob of the files whose calls are listed")
    args = parser.parse_args()
    root = args.root.resolve()
    paths = sorted(file.relative_to(root).as_posix() for file in root.rglob("*.py"))
    roots = [root / extra for extra in [".", *args.extra_path]]
    own = {"."} | {entry.stem for folder in roots for entry in folder.iterdir()}
    analysis = {"diagnosticMode": "openFilesOnly", "extraPaths": [str(r) for r in roots[1:]]}
    settings = {"python": {"pythonPath": args.python}, "python.analysis": analysis}
    script = Path(__file__).with_name("pyright_server.cjs")
    command = ["node", *HEAP, str(script), str(args.modules), "--stdio"]
    oracle = Oracle(root, own, Server(command, root, settings))
    rows: set[tuple[str, int, str, str, int]] = set()
    callers = fnmatch.filter(paths, args.only)
    for count, path in enumerate(callers, 1):
        module = parse(root, path)
        groups = module.groups if module else []
        for start in range(0, len(groups), BATCH):
            batch = groups[start : start + BATCH]
            resolved = oracle.resolve(module, [group[0] for group in batch])
            for group, targets in zip(batch, resolved, strict=True):
                rows.update((path, s.end_lineno, name_of(s), *t) for s in group for t in targets)
        if count % 100 == 0 or count == len(callers):
            write(args.output, rows)
            print(f"{count}/{len(callers)} files written", file=sys.stderr)
    oracle.server.process.terminate()


if __name__ == "__main__":
    main()
