import re

import pytest

from revgraph.graph.frameworks import FRAMEWORKS
from revgraph.graph.paths import PathSearch

PATHS = """
    .env.example API.json app/models/a.rb app/views/a.erb config/routes.rb database/migrations/a.php
    db/schema.rb docs/OpenAPI.yaml İ/swagger.json lang/a.txt locales/de.yml my-templates/a.html
    next.config.js old/database/migrations/a.php pages/api/a.ts setup.py src/app/a/page.tsx
    templates/a.html z/messages.properties z/z.sql
"""
PATTERNS = ["", "^", "^db/", "b[^.]*$", r"^z.*?l$|[|(\]]|\(|^d.*", "(a|^l.*)/.*t$|", "(?i)Z/.*L$"]


@pytest.mark.parametrize("paths", [[], PATHS.split(), [*PATHS.split(), "z\n.sql", "zz.sql"]])
def test_a_search_of_all_paths_finds_what_a_search_of_each_does(paths):
    search = PathSearch(paths)
    for pattern in [*PATTERNS, *[needs.paths for needs in FRAMEWORKS.values()]]:
        assert search.matching(pattern) == [path for path in paths if re.search(pattern, path)]
