"""What is particular to each language. Shared code asks through `checks_for`, never by name."""

from functools import cache
from importlib import import_module

from ..resolve.files import File
from .base import LanguageChecks

# A language's class is in the module `checks` of its package.
_CLASSES = {
    "c": "c:CChecks",
    "cpp": "cpp:CppChecks",
    "csharp": "csharp:CSharpChecks",
    "go": "go:GoChecks",
    "java": "java:JavaChecks",
    "javascript": "javascript:JavaScriptChecks",
    "kotlin": "kotlin:KotlinChecks",
    "php": "php:PhpChecks",
    "python": "python:PythonChecks",
    "ruby": "ruby:RubyChecks",
    "rust": "rust:RustChecks",
    "svelte": "javascript:ComponentChecks",
    "swift": "swift:SwiftChecks",
    "tsx": "typescript:TypeScriptChecks",
    "typescript": "typescript:TypeScriptChecks",
    "vue": "javascript:ComponentChecks",
}


def checks_for(file: File) -> LanguageChecks:
    return _load(file.language)


@cache
def _load(language: str) -> LanguageChecks:
    package, _, name = _CLASSES[language].partition(":")
    return getattr(import_module(f".{package}.checks", __package__), name)()
