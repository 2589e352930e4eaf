"""Print pip constraints that pin each run-time dependency to the lowest version allowed."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in (*project["dependencies"], *extras["cluster"], *extras["slack"]):
    found = re.match(r"([\w.-]+)(?:\[.*\])?>=([^,;]+)", requirement)
    assert found, f"{requirement} has no lower bound"
    print(f"{found[1]}=={found[2]}")
