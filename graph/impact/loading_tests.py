"""The test files that load a piece of test code, such as a helper or a test's own model."""

from ..graph import Graph
from ..queries.tests import holds_tests
from ..resolve.files import File
from ..selection import roles


def loading_tests(graph: Graph, start: File) -> set[File] | None:
    """Those that import it, directly or not. None if the product or a runner may load it too."""
    imports = graph.selector.loading.imports
    tests: set[File] = set()
    paths, seen = [start.path], {start.path}
    for path in paths:  # It grows with the importers.
        file = graph.codebase.file(path)
        if file is None or not file.is_test or roles.is_set_up(path):
            return None
        loaders = {importer.path for importer in imports.of(path)}
        loaders.update(imports.built_with(path))
        if holds_tests(file):
            tests.add(file)
        elif not loaders - {path}:
            return None
        paths += loaders - seen
        seen |= loaders
    return tests
