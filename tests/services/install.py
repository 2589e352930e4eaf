"""Install the real programs that the tests marked `services` run against.

    python tests/services/install.py [NAME...]

Each goes into a folder of its own under `.services/` (or $SERVICES_HOME), and is reused until
its recipe changes. To add one, add a recipe to `recipes`.
"""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HOME = Path(os.environ.get("SERVICES_HOME") or Path(__file__).parents[2] / ".services")
ATTEMPTS = 3
DOWNLOAD = (
    "import sys, huggingface_hub as hub;"
    "hub.snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=sys.argv[3:])"
)


def conda(name, *packages):
    folder = HOME / name
    # Its own package cache, because micromamba locks that and the recipes run side by side.
    place = ["--root-prefix", folder / "cache", "-p", folder / "env"]
    return [["micromamba", "create", "-qy", *place, "-c", "conda-forge", *packages]]


def npm(name, package):
    return [["npm", "install", "--no-audit", "--no-fund", "--prefix", HOME / name, package]]


def pip(name, *packages):
    target = ["--target", HOME / name / "lib"]
    return [[sys.executable, "-m", "pip", "install", "-q", *target, *packages]]


def debian(*packages):
    """Programs of the same names, which go on PATH. Installing them takes root."""
    if all(map(shutil.which, packages)):
        return []
    install = ["apt-get", "install", "-qqy", "--no-install-recommends", "fonts-dejavu-core"]
    return [["apt-get", "update", "-qq"], [*install, *packages]]


def weights(name, model):
    files = ["*.json", "model.safetensors", "merges.txt"]
    download = [sys.executable, "-c", DOWNLOAD, model, HOME / name / "weights", *files]
    return [*pip(name, "huggingface_hub"), download]


def recipes():
    return {
        "llama.cpp": conda("llama.cpp", "llama.cpp=9222=cpu*"),
        "ollama": conda("ollama", "ollama=0.24.0=cpu*"),
        "claude": npm("claude", "@anthropic-ai/claude-code@2.1.358"),
        "codex": npm("codex", "@openai/codex@0.177.4"),
        "gitea": conda("gitea", "gitea=1.25.5"),
        "redis": conda("redis", "redis-server>=7,<9"),
        "octokit": [
            *npm("octokit", "@octokit/openapi@24.0.0"),
            *npm("octokit", "@octokit/graphql-schema@16.0.0"),
            *pip("octokit", "graphql-core>=3.2,<4", "openapi-schema-validator>=0.6,<1"),
        ],
        "gitlab": [
            *conda("gitlab", "glab=1.91.0"),
            *pip("gitlab", "python-gitlab>=9,<10", "check-jsonschema>=0.40,<1", "pyyaml>=6,<7"),
        ],
        "actionlint": conda("actionlint", "actionlint>=1.7,<2", "shellcheck"),
        "webhooks": npm("webhooks", "@octokit/webhooks-examples@7.6.1"),
        "chromium": debian("chromium"),
        "smollm2": weights("smollm2", "HuggingFaceTB/SmolLM2-135M-Instruct"),
        "sdks": pip("sdks", "anthropic>=2,<3", "google-genai>=3,<4", "openai>=3,<4"),
    }


def install(name, commands):
    """Run one recipe unless it has run before. Returns what went wrong, if anything did."""
    folder = HOME / name
    stamp, recipe = folder / "installed", repr([command[1:] for command in commands])
    if stamp.exists() and stamp.read_text() == recipe:
        return None
    started, problem = time.monotonic(), None
    environment = os.environ | {"PYTHONPATH": str(folder / "lib")}
    for _ in range(ATTEMPTS):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            for command in commands:
                subprocess.run(
                    command, env=environment, check=True, capture_output=True, timeout=900
                )
        except FileNotFoundError as error:
            return f"{name}: install {error.filename} first."
        except subprocess.SubprocessError as error:
            output = (getattr(error, "stderr", None) or b"").decode(errors="replace")
            problem = f"{name}: {error}\n{output[-2000:]}"
        else:
            stamp.write_text(recipe)
            print(f"Installed {name} in {time.monotonic() - started:.0f} s", flush=True)
            return None
    return problem


def main(names):
    known = recipes()
    if unknown := set(names) - set(known):
        sys.exit(f"No recipe for {', '.join(unknown)}. Choose from: {', '.join(known)}")
    with ThreadPoolExecutor(3) as pool:
        problems = pool.map(lambda name: install(name, known[name]), names or known)
    sys.exit("\n".join(filter(None, problems)) or None)


if __name__ == "__main__":
    main(sys.argv[1:])
