"""pubspec.yaml, the manifest of a Dart or Flutter package."""

from typing import Any

from .values import PackageInfo, Read, decoded, parse_yaml, table, text, text_at


def read_package_info(path: str, data: bytes, read: Read) -> PackageInfo:
    try:
        found = parse_yaml(decoded(data))
    except (ValueError, RecursionError):
        found = {}
    requires = table(found.get("dev_dependencies")) | table(found.get("dependencies"))
    accepted = {
        name: _versions(each) for name, each in requires.items() if not text_at(each, "sdk")
    }
    return PackageInfo(text_at(found, "name"), text_at(found, "version"), accepted)


def _versions(dependency: Any) -> str:
    """A dependency on a path or a git repository may have none."""
    written = text(dependency) or text_at(dependency, "version")
    return "" if written == "any" else written
