"""Divide a folder into the few parts that it is made of."""

import posixpath

# A part with the first share of the files says too little. One with the second is divided too, if
# its folders still leave the parts few.
_DOMINANT, _LARGE = 0.5, 0.25
_FEW_PARTS = 20


def divided(folder: str, paths: list[str], into_files: bool = True) -> dict[str, list[str]]:
    """The paths by part, the largest first. `a/` is a folder, and `a/*` its own files."""
    parts = _children(folder, paths)
    while parts:
        name, largest = max(parts.items(), key=lambda part: len(part[1]))
        share = len(largest) / len(paths)
        inside = _children(name.removesuffix("/"), largest) if name.endswith("/") else {}
        if len(inside) > 1:
            is_divided = share > (_LARGE if len(parts) + len(inside) <= _FEW_PARTS else _DOMINANT)
        else:
            inside = {path: [path] for path in largest}
            is_divided = into_files and share > _DOMINANT and name not in inside
        if not is_divided:
            break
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
        _common_folder(group) + "/" if child else (prefix or "./") + "*": group
        for child, group in groups.items()
    }


def _common_folder(paths: list[str]) -> str:
    return posixpath.commonpath([posixpath.dirname(path) for path in paths])
