"""The keys of a Java properties file."""

from ...facts import Packed
from .keys import extract_keys


def extract(data: bytes) -> Packed:
    return extract_keys("properties", data)
