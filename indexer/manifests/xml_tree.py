"""XML manifests as trees whose tags have no namespace."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from .values import decoded


def parse(data: bytes) -> Element:
    """The root, or an empty element if the bytes are not XML."""
    try:
        root = ElementTree.fromstring(decoded(data).lstrip())
    except (ElementTree.ParseError, ValueError, LookupError):
        return Element("")
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
