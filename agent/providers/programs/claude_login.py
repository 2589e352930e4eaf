"""The part of the user's Claude Code set-up that a review needs in order to log in.

Invariant: nothing is carried over that could add a hook, a tool or an instruction.
"""

import json
import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ...loop.answer import Json
from ...model import NotLoggedIn
from ...redact import keep_secret

SETTINGS = (
    *("apiKeyHelper", "proxyAuthHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
    "modelOverrides",  # A cloud has its own names for the models.
)
# Taken from the settings' `env` only. A key that is merely in the environment is never used.
CONFIGURED_VARIABLES = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_WORKSPACE_ID"),
    *("ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_DEFAULT_*_MODEL", "CLAUDE_CODE_OAUTH_TOKEN"),
    *("CLAUDE_CODE_API_KEY_HELPER_TTL_MS", "CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY*"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NODE_EXTRA_CA_CERTS"),
)
_EVERY_CLOUD = ("CLAUDE_CODE_SKIP_*_AUTH", "ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_*_MODEL")
_AWS = ("AWS_*", "ANTHROPIC_BEDROCK_*", "ANTHROPIC_AWS_*")
_GOOGLE = (
    *("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GCLOUD_PROJECT", "CLOUDSDK_*"),
    *("CLOUD_ML_REGION", "VERTEX_REGION_*", "ANTHROPIC_VERTEX_*", "ANTHROPIC_GOOGLE_CLOUD_*"),
)
# The variable that turns each on, its name, and the variables that it needs.
CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": ("Amazon Bedrock", _AWS),
    "CLAUDE_CODE_USE_MANTLE": ("Amazon Bedrock", _AWS),
    "CLAUDE_CODE_USE_ANTHROPIC_AWS": ("Anthropic on AWS", _AWS),
    "CLAUDE_CODE_USE_VERTEX": ("Google Vertex AI", _GOOGLE),
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": ("Anthropic on Google Cloud", _GOOGLE),
    "CLAUDE_CODE_USE_FOUNDRY": ("Microsoft Foundry", ("AZURE_*", "ANTHROPIC_FOUNDRY_*")),
}


class ClaudeLogin(NamedTuple):
    settings: Json
    variables: dict[str, str]
    cloud: str = ""  # who serves the model, if it is not Anthropic's own API


def users_login() -> ClaudeLogin:
    own = _users_settings()
    configured = {name: str(value) for name, value in dict(own.get("env") or {}).items()}
    variables = _matching(configured, CONFIGURED_VARIABLES)
    everything, cloud = dict(os.environ) | configured, ""
    for switch, (name, patterns) in CLOUDS.items():
        if everything.get(switch, "").strip().lower() in ("1", "true", "yes", "on"):
            variables |= _matching(everything, (switch, *patterns, *_EVERY_CLOUD))
            cloud = cloud or name
    for name, value in variables.items():
        if any(word in name for word in ("API_KEY", "TOKEN", "SECRET", "PASS")):
            keep_secret(value)
    return ClaudeLogin({key: own[key] for key in SETTINGS if key in own}, variables, cloud)


def _users_settings() -> Json:
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"
    try:
        match json.loads(path.read_bytes().strip() or b"{}"):
            case dict(settings) if isinstance(settings.get("env") or {}, dict):
                return settings
        problem = "it and its `env` must be objects"
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        problem = str(error)
    # Going on without it could send the code to another service than the one that it names.
    raise NotLoggedIn(f"{path} cannot be read ({problem}). Repair that file.")


def _matching(variables: dict[str, str], patterns: tuple[str, ...]) -> dict[str, str]:
    return {
        name: value
        for name, value in variables.items()
        if any(fnmatchcase(name.upper(), pattern) for pattern in patterns)
    }
