"""What Dart forbids, and what it lets pass."""

import re

from ....indexer.facts import TOP
from ....indexer.languages.dart.aliases import PART
from ...resolve import flow
from ...resolve.files import File, Node
from ..common.checks import LanguageChecks
from .libraries import modules_of

# Generators write files such as `a.g.dart` and `a.freezed.dart`, which need not be committed.
_GENERATED = re.compile(r"\.\w+\.dart$|(^|/)(gen|generated|l10n)/|(^|/)firebase_options\.dart$")


class DartChecks(LanguageChecks):
    catch_alls = ("noSuchMethod",)
    extensible = True
    ecosystem = "pub"
    root_members = ("toString", "hashCode", "operator==", "noSuchMethod", "runtimeType")
    marks_overrides = "often"
    awaits_anything = True
    incomplete_types = ("abstract", "sealed", "mixin")
    data_folders = (*LanguageChecks.data_folders, "fixtures")

    def can_see_private(self, node: Node, user: File, site: int) -> bool:
        return modules_of(user).library_of(user) is modules_of(node.file).library_of(node.file)

    def is_missing_module(self, file: File, index: int) -> bool:
        return flow.referent(file, index) is None and not _GENERATED.search(file.names[index])

    def module_path(self, file: File, index: int) -> str:
        return modules_of(file).path_of(file, file.names[index]) or file.names[index]

    def runs_generator(self, file: File) -> bool:
        """Whether its library has a part that the repository lacks."""
        library = modules_of(file).library_of(file)
        parts = library.imports.get((TOP, PART), ())
        return any(flow.evaluate(library, part.term) is None for part in parts)


CHECKS = DartChecks()
