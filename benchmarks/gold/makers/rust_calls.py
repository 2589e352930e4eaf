"""Print the call table of a Rust crate: sites by tree-sitter, targets by `rust-analyzer lsif`.

Usage: python rust_calls.py REPO SYSROOT CRATES
SYSROOT has bin/rust-analyzer and the standard library's sources; CRATES holds dependencies as
NAME-VERSION folders. All of REPO's features are on; build scripts and proc macros do not run.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

Place = tuple[Path, int, int]  # a file, a row and a column

repo, sysroot, registry = (Path(arg).resolve() for arg in sys.argv[1:])
parser = Parser(Language(tree_sitter_rust.language()))
HOST = ["unix", 'target_os="linux"', 'target_family="unix"', 'target_pointer_width="64"']
crates, known = [], {}


def add_crate(folder: Path, own: bool = False) -> None:
    manifest = tomllib.loads((folder / "Cargo.toml").read_text())
    wanted = manifest.get("dependencies", {}) | (
        manifest.get("dev-dependencies", {}) if own else {}
    )
    deps = []
    known[folder] = None
    for name, spec in wanted.items():
        spec = spec if isinstance(spec, dict) else {}
        for found in sorted(registry.glob(f"{spec.get('package', name)}-[0-9]*.*"))[-1:]:
            if found not in known and (own or not spec.get("optional")):
                add_crate(found)
            if known.get(found) is not None:
                deps.append({"crate": known[found], "name": name.replace("-", "_")})
    features = manifest.get("features", {})
    on = [*features, *wanted] if own else [*features.get("default", []), "std", "alloc"]
    cfg = (
        HOST + [f'feature="{name}"' for name in on] + (["test", "debug_assertions"] if own else [])
    )
    edition = manifest["package"].get("edition", "2015")
    common = {"edition": edition, "cfg": cfg, "is_workspace_member": own}
    known[folder] = len(crates)
    library = folder / manifest.get("lib", {}).get("path", "src/lib.rs")
    crates.append(common | {"root_module": str(library), "deps": deps})
    if own:
        itself = {"crate": known[folder], "name": manifest["package"]["name"].replace("-", "_")}
        for pattern in (
            "src/bin/*/main.rs",
            "tests/*.rs",
            "examples/**/*.rs",
            "benches/*.rs",
            "*.rs",
        ):
            for file in sorted(folder.glob(pattern)):
                crates.append(common | {"root_module": str(file), "deps": [*deps, itself]})


def read_index(root: Path) -> dict[Place, list[Place]]:
    """Map (file, row, column) of each name to the same for its definitions."""
    add_crate(root, own=True)
    library = sysroot / "lib/rustlib/src/rust/library"
    standard = []
    for name in "core", "alloc", "std":
        deps = [{"crate": i, "name": crate["display_name"]} for i, crate in enumerate(standard)]
        crate = {"display_name": name, "root_module": str(library / name / "src/lib.rs")}
        standard.append(crate | {"edition": "2024", "deps": deps, "is_workspace_member": False})
    project = {"sysroot": str(sysroot), "sysroot_src": str(library), "crates": crates}
    project["sysroot_project"] = {"crates": standard}
    (root / "rust-project.json").write_text(json.dumps(project))
    command = [sysroot / "bin/rust-analyzer", "lsif", root / "rust-project.json"]
    lsif = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, check=True).stdout
    files, starts, where, sets, results, items = {}, {}, {}, {}, {}, {}
    for item in map(json.loads, lsif.splitlines()):
        match item["label"]:
            case "document":
                files[item["id"]] = Path(item["uri"].removeprefix("file://"))
            case "range":
                starts[item["id"]] = item["start"]["line"], item["start"]["character"]
            case "contains" if item["outV"] in files:
                where |= {i: (files[item["outV"]], *starts[i]) for i in item["inVs"]}
            case "next":
                sets.setdefault(item["outV"], []).append(item["inV"])
            case "textDocument/definition":
                results[item["outV"]] = item["inV"]
            case "item":
                items.setdefault(item["outV"], []).extend(item["inVs"])
    index = {}
    for name, groups in sets.items():
        found = [where[i] for group in groups for i in items.get(results.get(group), [])]
        index.setdefault(where[name], []).extend(found)
    return index


@cache
def nodes(file: Path) -> list[tuple[Node, tuple[int, int]]]:
    """Every syntax node of a file with its row and UTF-16 column."""
    source = file.read_bytes()
    found, stack = [], [parser.parse(source).root_node]
    while stack:
        node = stack.pop()
        stack.extend(node.named_children)
        row, column = node.start_point
        before = source[node.start_byte - column : node.start_byte].decode()
        found.append((node, (row, len(before.encode("utf-16-le")) // 2)))
    return found


@cache
def names(file: Path) -> dict[tuple[int, int], Node]:
    return {at: node for node, at in nodes(file) if node.type.endswith("identifier")}


def callee(node: Node) -> Node | None:
    step = {
        "generic_function": "function",
        "field_expression": "field",
        "scoped_identifier": "name",
    }
    while node.type in step:
        node = node.child_by_field_name(step[node.type])
    return (
        node if node.type in ("identifier", "field_identifier") and node.text != b"Self" else None
    )


def targets(root: Path, name: Node, file: Path, row: int, column: int) -> list[tuple[object, int]]:
    if not file.is_relative_to(root):
        return [("-", 0)]
    path, node = file.relative_to(root), names(file).get((row, column))
    if node is None:
        return [("?", 0)]
    owner = node.parent
    if node.text != name.text and owner.type == "token_tree":
        derived = owner.parent.type == "attribute"
        return [("-" if derived else "?", 0)]
    if owner.type == "enum_variant":
        enum = owner.parent.parent.child_by_field_name("name")
        return [(path, row + 1), (path, enum.start_point[0] + 1)]
    if owner.type in ("function_item", "function_signature_item", "struct_item", "token_tree"):
        return [(path, row + 1)]
    return [("?", 0)]


with tempfile.TemporaryDirectory() as scratch:
    root = Path(shutil.copytree(repo, Path(scratch).resolve() / "crate"))
    index = read_index(root)
    for file in sorted(root.rglob("*.rs")):
        places = {node.id: at for node, at in nodes(file)}
        for node, _ in nodes(file):
            if node.type == "call_expression" and (
                name := callee(node.child_by_field_name("function"))
            ):
                at = places[name.id]
                found = [t for d in index.get((file, *at), []) for t in targets(root, name, *d)]
                for target in found or [("?", 0)]:
                    print(file.relative_to(root), at[0] + 1, name.text.decode(), *target, sep="\t")
