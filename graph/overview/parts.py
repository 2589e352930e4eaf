"""Divide a folder into the few parts that it is made of."""

import posixpath

_DOMINANT = 0.5  # A part with a larger share of the files says too little, so it is divided.


def divided(folder: str, paths: list[str], into_files: bool = True) -> dict[str, list[str]]:
    """The paths by part, the largest first. `a/` is a folder, and `a/*` its own files."""
    parts = _children(folder, paths)
    while parts:
        name, largest = max(parts.items(), key=lambda part: len(part[1]))
        if len(largest) <= _DOMINANT * len(paths) or not name.endswith(("/", "*")):
            break
        inside = _children(name.removesuffix("/"), largest) if name.endswith("/") else {}
        if len(inside) < 2:  # It has no folders.
            if not into_files:
                break
            inside = {path: [path] for path in largest}
        del parts[name]
        parts |= inside
    return dict(sorted(parts.items(), key=lambda part: (-len(part[1]), part[0])))


def _children(folder: str, paths: list[str]) -> dict[str, list[str]]:
    """Each is named by the deepest folder that holds all of it, such as `src/main/java/shop/`."""
    prefix = folder + "/" if folder else ""
    groups: dict[str, list[str]] = {}
    for path in paths:
        child, slash, _ = path.removeprefix(prefix).partition("/")
        groups.setdefault(child if slash else "", []).append(path)
    return {
        common_folder(group) + "/" if child else (prefix or "./") + "*": group
        for child, group in groups.items()
    }


def common_folder(paths: list[str]) -> str:
    return posixpath.commonpath([posixpath.dirname(path) for path in paths])
