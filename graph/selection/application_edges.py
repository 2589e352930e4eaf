"""How a framework that loads the whole application gets to run one of its definitions.

Such a framework imports every file for every test, but it runs a view only for a request, a command
only for its name, and a template helper only for a template that uses it.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from ...indexer.facts import TYPE_KINDS
from ..languages import conventions_of
from ..languages.common.conventions import Application
from ..paths import is_test
from ..queries.unseen_callers import decorators
from ..resolve import members
from ..resolve.files import Codebase, Node
from ..source import source_lines
from . import roles
from .conventions import family_of
from .decoration import decorator_text
from .dynamic_loading import DynamicLoaders
from .steps import Edge, Loaded, Requested
from .texts import COMMENT, StringLiteral, Texts

_RUNS_COMMANDS = ("_command", "manage.py")
_VARIABLE = re.compile(r"""(?:f["']\{)?(?:self\.|cls\.)?(\w+)\s*[,)+%}\n]""")
_MOST_ASSIGNMENTS = 4  # from one variable to the next

EdgeTo = Callable[[str, int, str], Edge]


class Applications:
    def __init__(
        self, codebase: Codebase, texts: Texts, loaders: DynamicLoaders, edge_to: EdgeTo
    ) -> None:
        self._codebase, self._texts, self._loaders = codebase, texts, loaders
        self._edge_to = edge_to
        self.of = cache(self._of)
        self.command_users = cache(self._find_command_users)
        self._command_runners = cache(self._find_command_runners)
        self._running_any_command = cache(self._find_running_any_command)
        self._request_settings = cache(self._find_request_settings)
        self._sources = cache(self._find_sources)
        self.link_followers = cache(self._find_link_followers)

    def _of(self, path: str) -> Application | None:
        """The rules of the framework that loads this file, if there is one."""
        family = family_of(path)
        if not family or not self._loaders.frameworks(self._loaders.context(path)):
            return None
        return conventions_of(family).application

    def requesters(self, step: Requested) -> Iterator[Edge]:
        """The test code that may send any request."""
        application = conventions_of(step.family).application
        assert application
        paths = [path for path in self._sources(step.family) if self._is_test_code(path)]
        for path, line in self._texts.lines_matching_any(application.requests, paths):
            text = self._texts.lines(path)[line - 1]
            if not re.match(application.no_request, text) and not COMMENT.match(text):
                yield self._edge_to(path, line, f"{path} sends requests to the application")

    def _find_link_followers(self, family: str) -> list[Edge] | None:
        """The test code that may request a URL which the application made. None if any may."""
        application = conventions_of(family).application
        if not application or not self._loaders.applications(family):
            return None
        paths = list(filter(self._is_test_code, self._sources(family)))
        places = list(self._texts.lines_matching(application.follows_links, paths))
        # A base class may set the variable.
        helpers = [path for path in paths if not re.search(conventions_of(family).test_name, path)]
        shared = "\n".join(re.findall(r"self\.\w+ = .*", "\n".join(map(self._texts.text, helpers))))
        for path in paths:
            text = self._texts.text(path)
            whole = f"{text}\n{shared}"
            for call in re.finditer(application.url_argument, text):
                if not _is_own_url(whole, call.end(), application.own_url):
                    places.append((path, text.count("\n", 0, call.start()) + 1))
        return [self._edge_to(path, line, "") for path, line in places]

    def _find_sources(self, family: str) -> list[str]:
        return [path for path in self._codebase.snapshot.sources() if family_of(path) == family]

    def _is_test_code(self, path: str) -> bool:
        return is_test(path) or ".test import" in self._texts.text(path)

    def is_settings(self, path: str) -> bool:
        return bool(self.of(path)) and (
            "settings" in path or path in self._loaders.applications(family_of(path))
        )

    def is_request_setting(self, string: StringLiteral) -> bool:
        """Whether what the string names, such as a middleware, runs only for a request."""
        return string.line in self._request_settings(string.path)

    def _find_request_settings(self, path: str) -> set[int]:
        """The lines that lie wholly inside such a setting."""
        application, text = self.of(path), self._texts.text(path) + "\n"
        lines: set[int] = set()
        for found in re.finditer(application.request_settings, text) if application else ():
            first = text.count("\n", 0, found.start()) + 1
            lines.update(range(first, first + found[0].count("\n")))
        return lines

    def is_route_table(self, path: str, line: int = 0) -> bool:
        """With a line, also whether that belongs to the table."""
        application, file = self.of(path), self._codebase.file(path)
        if not application or not file or not file.defined(application.route_table):
            return False
        return not line or not re.search(application.not_routes, source_lines(file)[line - 1])

    def is_found_by_name(self, path: str) -> bool:
        """Whether the framework takes from this file only what `callers` accounts for."""
        application = self.of(path)
        if application is None:
            return False
        return bool(re.search(f"{application.commands}|{application.template_helper_files}", path))

    def callers(self, node: Node) -> list[Edge] | None:
        """Those for whom the framework runs it. None if no convention says who they are."""
        path = node.file.path
        if not (application := self.of(path)):
            return None
        if node.kind in TYPE_KINDS:
            if re.search(application.commands, path):
                return self.command_users(path)
            outside = members.lineage(node).externals
            if any(re.fullmatch(application.admin_bases, name) for name in outside):
                return self._admin_users(node, application)
        is_helper = any(re.fullmatch(application.template_helpers, d) for d in decorators(node))
        if is_helper and re.search(application.template_helper_files, path):
            return self._helper_users(node, application)
        return None

    def _find_command_users(self, path: str) -> list[Edge]:
        application = self.of(path)
        if not application or not (found := re.search(application.commands, path)):
            return []
        name, runners = found[1], self._command_runners(family_of(path))
        naming = self._texts.containing([name], runners)
        places = list(self._texts.lines_matching(rf"""["']{name}["']""", naming))
        places += self._texts.lines_matching(rf"manage(\.py)? {name}\b", filter(is_test, naming))
        places += self._running_any_command(family_of(path))
        edges = [
            self._edge_to(user, line, f"{user} may run the command {name}")
            for user, line in places
            if not COMMENT.match(self._texts.lines(user)[line - 1])
        ]
        # Settings compare a name with the command line, and scripts are not imported.
        edges = [e for e in edges if not isinstance(e.to, Loaded) or is_test(e.to.path)]
        # The test runner uses these itself, and an application may replace them.
        return [Edge(Loaded(path))] if name in application.runner_commands else edges

    def _find_command_runners(self, family: str) -> list[str]:
        return self._texts.containing(_RUNS_COMMANDS, self._sources(family))

    def _find_running_any_command(self, family: str) -> list[tuple[str, int]]:
        """The lines of tests that run a command whose name they do not spell."""
        application = conventions_of(family).application
        assert application
        tests = filter(is_test, self._command_runners(family))
        return list(self._texts.lines_matching(application.command_runners, tests))

    def _helper_users(self, node: Node, application: Application) -> list[Edge]:
        names = {node.name, *re.findall(r"""["'](\w+)["']""", decorator_text(node))}
        pattern = application.template_helper_use % f"(?:{'|'.join(sorted(names))})"
        paths = self._texts.containing(names, self._with_tags)
        return [
            self._edge_to(path, line, f"{path} uses {node.name}")
            for path, line in self._texts.lines_matching(pattern, paths)
        ]

    @cached_property
    def _with_tags(self) -> list[str]:
        paths = filter(roles.may_name_code, self._codebase.snapshot.paths)
        return self._texts.containing(("{{", "{%"), paths)

    def _admin_users(self, node: Node, application: Application) -> list[Edge]:
        """Tests that request something and name the admin site, if it is at its usual URL."""
        family, word = node.file.rules.family, application.admin_word
        sources = self._sources(family)
        mounts = list(self._texts.marked(sources, [application.admin_mount]))
        lines = [self._texts.lines(mark.path)[mark.line - 1] for mark in mounts]
        if not lines or not all(f"{word}/" in line for line in lines):
            return [Edge(Requested(family))]
        pattern = rf"\b{word}[/:.]|\b{word}_(client|site)|{conventions_of(family).route_walks}"
        return [
            self._edge_to(path, line, f"{path} may open the admin site")
            for path, line in self._texts.lines_matching(pattern, filter(is_test, sources))
        ]


def _is_own_url(text: str, at: int, own: str, followed: tuple[str, ...] = ()) -> bool:
    """Whether the expression starts with a URL that the file spells, or a variable for one."""
    if re.compile(own).match(text, at):
        return True
    if not (variable := _VARIABLE.match(text, at)) or len(followed) == _MOST_ASSIGNMENTS:
        return False
    if (name := variable[1]) in followed:  # as in `url = url + "?page=2"`
        return True
    if re.search(rf"(def \w+\([^)]*|\bfor [\w, (]*|\bas )\b{name}\b", text):
        return False
    values = [each.end() for each in re.finditer(rf"\b{name} = \(?\s*", text)]
    return bool(values) and all(_is_own_url(text, end, own, (*followed, name)) for end in values)
