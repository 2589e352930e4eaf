"""What a .csproj publishes, depends on and imports into all its files."""

import posixpath
from typing import NamedTuple

from . import xml_tree
from .values import PackageInfo, Read


class ProjectFile(NamedTuple):
    name: str  # "" if it is the file's
    version: str
    projects: list[str]  # paths relative to its folder
    packages: dict[str, str]  # name -> version
    usings: list[str]  # namespaces


def parse_project(data: bytes) -> ProjectFile:
    root = xml_tree.parse(data)
    projects = [item.get("Include", "") for item in root.iter("ProjectReference")]
    packages = {
        name: item.get("Version") or xml_tree.text(item, "Version")
        for item in root.iter("PackageReference")
        if (name := item.get("Include"))
    }
    plain = [item for item in root.iter("Using") if not item.attrib.keys() & {"Alias", "Static"}]
    return ProjectFile(
        name=xml_tree.text(root, ".//PackageId") or xml_tree.text(root, ".//AssemblyName"),
        version=xml_tree.text(root, "PropertyGroup/Version")
        or xml_tree.text(root, "PropertyGroup/VersionPrefix"),
        projects=[path.replace("\\", "/") for path in projects if path],
        packages=packages,
        usings=[name for item in plain if (name := item.get("Include"))],
    )


def read_package_info(path: str, data: bytes, read: Read) -> PackageInfo:
    project = parse_project(data)
    name = project.name or posixpath.basename(path).removesuffix(".csproj")
    return PackageInfo(name, project.version, project.packages)
