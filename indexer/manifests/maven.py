"""What a pom.xml publishes and depends on."""

import re
from typing import NamedTuple

from . import xml_tree


class Artifact(NamedTuple):
    group: str
    name: str
    version: str = ""


class Pom(NamedTuple):
    artifact: Artifact
    parent: Artifact
    dependencies: list[Artifact]


def parse_pom(data: bytes) -> Pom:
    """Properties that the file does not set itself are left as written."""
    root = xml_tree.parse(data)
    tags = ("groupId", "artifactId", "version")
    parent = Artifact(*[xml_tree.text(root, f"parent/{tag}") for tag in tags])
    group, name, version = [xml_tree.text(root, tag) for tag in tags]
    own = Artifact(group or parent.group, name, version or parent.version)
    known = {item.tag: (item.text or "").strip() for item in root.findall("properties/*")}
    for tag, ours, inherited in zip(tags, own, parent, strict=True):
        known |= {f"project.{tag}": ours, f"project.parent.{tag}": inherited}

    def expanded(value: str) -> str:
        return re.sub(r"\$\{([\w.-]+)\}", lambda found: known.get(found[1], found[0]), value)

    listed = [*root.findall("dependencies/*"), *root.findall("profiles/*/dependencies/*")]
    used = [Artifact(*[expanded(xml_tree.text(item, tag)) for tag in tags]) for item in listed]
    return Pom(Artifact(*map(expanded, own)), parent, used)
