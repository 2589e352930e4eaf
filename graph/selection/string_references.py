"""The strings and unresolved imports that name a file, and so may load it."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property

from ..languages import conventions_of
from ..paths import is_test
from ..resolve.files import Codebase
from . import naming, roles
from .conventions import family_of
from .imports import Imports, public_names
from .projects import ProjectFolders, folders_above
from .texts import HOLE, StringLiteral, Texts

_SOURCE_ROOTS = ("src", "lib")
_TEMPLATES = "templates/"
_ALIAS_TARGET = re.compile(r"(src|lib)/index\.\w+$")
_PATH_WORK = re.compile(r"dir|path|join|folder|package|load|scan|discover|glob|__file__|/ ", re.I)
_URL = re.compile(r"(\{[^}]*\})?/.*/|/")
# In place of the word before a module's name: there is none, or it does not matter.
_FIRST, _ANY = "^", ""


class StringReferences:
    def __init__(
        self, codebase: Codebase, texts: Texts, projects: ProjectFolders, imports: Imports
    ) -> None:
        self._codebase, self._texts = codebase, texts
        self._projects, self._imports = projects, imports
        self._by_word_before = cache(self._group_by_word_before)
        self.of_folder = cache(self._of_folder)
        self._patterns = cache(self._find_patterns)
        self._in_code = cache(self._find_in_code)

    # Sources

    def of_module(self, path: str, whole: bool) -> Iterator[StringLiteral]:
        """With `whole`, a string that goes on to one of the module's names does not count."""
        self._imports.read(family_of(path))
        yield from self._imports.of_package(path)
        if words := naming.module_words(path):
            is_top_level = self._is_top_level(path)
            groups = self._by_word_before(words[-1], family_of(path))
            keys = [_ANY, *words[-2:-1], *((_FIRST, HOLE) if is_top_level else ())]
            for string in dict.fromkeys(each for key in keys for each in groups.get(key, ())):
                match = naming.names_module(string, path, is_top_level)
                if match and not (whole and match.after) and self._is_likely(string, match, path):
                    yield string
        file = self._codebase.file(path)
        if file and conventions_of(file.rules.family).linked_by == "name":
            for name in public_names(file):
                yield from self._of_name(name)

    def _group_by_word_before(self, word: str, family: str) -> dict[str, list[StringLiteral]]:
        """A thousand files may be named `models.py`, and each needs only a few of the strings."""
        strings = [s for s in self._texts.holding(word) if not self._imports.is_specifier(s)]
        strings += filter(_may_be_ours, self._imports.unresolved(word))
        groups: dict[str, list[StringLiteral]] = {}
        for string in strings:
            if len(string.words) > 1 or family_of(string.path) in ("", family):
                for match in naming.matches(string, [word]):
                    before = match.before[-1] if match.before else _FIRST
                    groups.setdefault(before, []).append(string)
                    if string.text.startswith(".") or naming.ends_like_a_source(match):
                        groups.setdefault(_ANY, []).append(string)
        return groups

    def _is_top_level(self, path: str) -> bool:
        """Whether one word may import it, with its folder on the search path."""
        if roles.side_folder(path):
            return False
        folder = posixpath.dirname(path)
        if naming.stands_for_its_folder(path):
            folder = posixpath.dirname(folder)
        if package_file := conventions_of(family_of(path)).package_file:
            return posixpath.join(folder, package_file) not in self._codebase.snapshot
        return folder == self._projects.of(path) or posixpath.basename(folder) in _SOURCE_ROOTS

    def _is_likely(self, string: StringLiteral, match: naming.WordMatch, path: str) -> bool:
        if string.path == path:
            return False
        if roles.is_set_up(string.path) and _ALIAS_TARGET.search(path):
            return False  # only an import loads it
        if match.length > 1:
            return True
        if len(string.words) < 3 and not roles.may_use(string.path, path):
            return False
        return self._imports.is_specifier(string) or self._is_likely_alone(string, match, path)

    def _is_likely_alone(self, string: StringLiteral, match: naming.WordMatch, path: str) -> bool:
        """Where only the module's own name matches, and none of its folders."""
        related = self._projects.related(self._projects.of(path))
        if self._projects.of(string.path) not in related and not is_test(string.path):
            return False
        if match.after:  # "layout.row" is hardly a module that defines no `row`.
            return match.after[0] in self._texts.text(path).lower()
        if len(string.words) > 1 or "/" in string.text:
            return True
        family = family_of(string.path)
        if family and not conventions_of(family).package_file:
            return False  # Its language imports by path.
        module = posixpath.dirname(path) if naming.stands_for_its_folder(path) else path
        return self._is_within_reach(string, module) and not naming.is_inside(string, match)

    def _is_within_reach(self, string: StringLiteral, path: str) -> bool:
        """One word names what is spelled just so, and stands in a root or close to the string."""
        folder, name = posixpath.split(path)
        if name.partition(".")[0] not in string.words:
            return False
        is_root = folder == self._projects.of(path) or posixpath.basename(folder) in _SOURCE_ROOTS
        return is_root or is_test(string.path) or folder in list(folders_above(string.path))[:2]

    def _of_name(self, name: str) -> Iterator[StringLiteral]:
        """Most strings and data hold plain words, which name no code unless they are qualified."""
        for string in self._texts.holding(name):
            is_code = roles.is_template(string.path) or (
                family_of(string.path) and not self._texts.is_parsed(string.path)
            )
            is_distinct = len(string.words) > 1 and not name.islower()
            if name in string.words and (is_code or is_distinct):
                yield string

    # Folders

    def folders(self, path: str) -> Iterator[str]:
        """Those above it, below its project, which strings name for many other reasons."""
        project = self._projects.of(path)
        is_among_tests = is_test(posixpath.dirname(path) + "/")
        for folder in folders_above(path):
            if len(folder) <= len(project) or (is_among_tests and not is_test(folder + "/")):
                return
            yield folder

    def _of_folder(self, folder: str) -> list[tuple[StringLiteral, naming.WordMatch]]:
        related = self._projects.related(self._projects.of(folder))
        found: list[tuple[StringLiteral, naming.WordMatch]] = []
        for string in self._in_code("".join(naming.words_of(folder)[-1:])):
            match = naming.names_folder(string, folder)
            if match and (match.length > 1 or self._projects.of(string.path) in related):
                found.append((string, match))
        return found

    def _find_in_code(self, word: str) -> list[StringLiteral]:
        """Those that may name a folder of that name. A thousand folders can share one."""
        return [
            string
            for string in self._texts.holding(word)
            if family_of(string.path) and not self._imports.is_specifier(string)
            if any(map(naming.ends_at_a_folder, naming.matches(string, [word])))
        ]

    def of_package(self, folder: str, family: str, is_imported: bool) -> Iterator[StringLiteral]:
        """Strings that name a folder of plug-ins, such as "shop.plugins" and f"plugins/{name}"."""
        if conventions_of(family).is_compiled:
            return
        for string, match in self.of_folder(folder):
            if roles.is_set_up(string.path) or family_of(string.path) != family:
                continue  # what to measure, or what to serve
            if self._names_plugins(string, match, folder, is_imported):
                yield string

    def _names_plugins(
        self, string: StringLiteral, match: naming.WordMatch, folder: str, is_imported: bool
    ) -> bool:
        is_apart = not roles.may_use(string.path, folder + "/")
        if match.length == 1 and (is_apart or naming.is_inside(string, match)):
            return False
        if match.after:
            return not (is_imported and _URL.match(string.text))  # That is a URL.
        if is_imported or posixpath.basename(folder) in _SOURCE_ROOTS:
            return False
        return len(string.words) > 1 or self._is_path_work(string, folder)

    def _is_path_work(self, string: StringLiteral, folder: str) -> bool:
        """One word is a folder's name only near code that deals with folders."""
        lines = self._texts.lines(string.path)[max(string.line - 3, 0) : string.line]
        return self._is_within_reach(string, folder) and any(map(_PATH_WORK.search, lines))

    # Other files

    def of_file(self, path: str) -> list[StringLiteral]:
        name = posixpath.basename(path)
        strings = self._texts.holding(name.rpartition(".")[0] or name)
        strings = [each for each in strings if each.path != path and naming.names_file(each, path)]
        return [each for each in strings if not self._means_another_template(each, path)]

    def _means_another_template(self, string: StringLiteral, path: str) -> bool:
        """`extends "base.html"` means `templates/base.html`, and not `templates/shop/base.html`."""
        _, found, name = path.rpartition(_TEMPLATES)
        if not found or not roles.is_template(string.path) or name == string.text:
            return False
        is_beside = string.path.startswith(posixpath.dirname(path) + "/")
        return not is_beside and string.text in self._template_names

    @cached_property
    def _template_names(self) -> set[str]:
        paths = self._codebase.snapshot.paths
        return {path.rpartition(_TEMPLATES)[2] for path in paths if _TEMPLATES in path}

    def of_document(self, path: str) -> list[StringLiteral]:
        """A product that holds "README.md" or "docs" alone means its users' files, not its own."""
        strings = [each for folder in self.folders(path) for each, _ in self.of_folder(folder)]
        is_packaged = not roles.side_folder(path) and "/" in path
        return [
            each
            for each in strings + self.of_file(path)
            if family_of(each.path) and (is_test(each.path) or is_packaged or "/" in each.text)
        ]

    def of_template(self, path: str) -> list[StringLiteral]:
        """The strings of the product that name it or fit it. Empty unless one clearly means it."""
        named = self.of_file(path)
        fitting = [each for each in self._fitting(path) if not _is_in_a_migration(each)]
        folder = posixpath.basename(posixpath.dirname(path))
        clear = named + [each for each in fitting if folder in each.words[:-1]]
        if all(is_test(each.path) for each in clear):
            return []
        return clear + [each for each in fitting if self._may_become_its_name(each, path)]

    def _may_become_its_name(self, string: StringLiteral, path: str) -> bool:
        """A template is asked for by one name, so a `*` is a pattern for other files."""
        if not family_of(string.path) or "*" in string.text:
            return False
        adds_ending = rf"""[}}s"']{re.escape(posixpath.splitext(path)[1])}["']"""
        return HOLE in "".join(string.words) or self._texts.matches(string.path, adds_ending)

    def _find_patterns(self, word: str) -> list[StringLiteral]:
        return [each for each in self._texts.holding(word) if HOLE in "".join(each.words)]

    def _fitting(self, path: str) -> list[StringLiteral]:
        stem, ending = posixpath.basename(path).partition(".")[0], posixpath.splitext(path)[1]
        found = [each for each in self._patterns(ending) if naming.fits_pattern(each, path)]
        return found + [each for each in self._texts.holding(stem) if each.words[-1:] == (stem,)]

    def of_group(self, path: str) -> list[StringLiteral]:
        """The strings in sources that may mean it among others: by a pattern, stem or folder."""
        found = self._fitting(path)
        for folder in self.folders(path):
            # The bare name of a package, as in `PackageLoader("shop")`, is none of its data.
            is_package = not is_test(path) and self._imports.is_package(folder)
            found += [
                each for each, match in self.of_folder(folder) if match.after or not is_package
            ]
        return [each for each in found if family_of(each.path)]


def _is_in_a_migration(string: StringLiteral) -> bool:
    """There "shop.order" is a model, and not the template `shop/order.html`."""
    family = family_of(string.path)
    application = conventions_of(family).application if family else None
    return bool(application and re.search(application.migrations, string.path))


def _may_be_ours(specifier: StringLiteral) -> bool:
    return specifier.words[0] not in conventions_of(family_of(specifier.path)).standard_modules
