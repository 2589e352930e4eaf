"""An Angular template is checked as TypeScript, as far as Angular's compiler checks it."""

import re
from pathlib import PurePosixPath

from ...resolve.files import File, Node
from ..common.exemptions import Exemption, Risk
from ..typescript.checks import TypeScriptChecks

EXTRA_ARGUMENT = Exemption(
    "extra-argument", "without `strictTemplates`, an extra argument may be ignored", Risk.LOW
)


class AngularChecks(TypeScriptChecks):
    def exempt_call(self, file: File, index: int, callee: Node) -> Exemption | None:
        has_extra = len(file.term(index).arguments) > len(callee.definition.parameters)
        return EXTRA_ARGUMENT if has_extra and not _is_strict(file) else None


def _is_strict(file: File) -> bool:
    configs = [str(folder / "tsconfig.json") for folder in PurePosixPath(file.path).parents]
    texts = [file.rules.snapshot.read(path) or b"" for path in configs]
    return any(re.search(rb'"strictTemplates"\s*:\s*true', text) for text in texts)


CHECKS = AngularChecks()
