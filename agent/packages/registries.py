"""Download a pinned package from the registry that the user's own settings name.

Invariant: no address comes from the repository: not from a lock file, an `.npmrc` or a module's
path. There is no default registry, and a redirect is followed only on the same server.
"""

import html
import os
import re
import time
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import httpx

from ...indexer.base.errors import UserError
from ...indexer.manifests.locks import Pin
from ...indexer.manifests.values import ini_sections, json_object, table_at, text_at, toml_table
from ..transport.http import client_for
from .contents import LARGEST_ARCHIVE, Files, TooLarge, in_archive
from .installed import go_escaped, user_path

_SECONDS = 60
_MOST_REDIRECTS = 3


def downloaded(pin: Pin) -> Files:
    if not pin.hashes:
        raise UserError(f"{pin.label} is not installed, and {pin.lock} has no hash to check it by.")
    archive = {"pypi": _python, "npm": _npm, "go": _go, "cargo": _cargo}[pin.ecosystem]
    return in_archive(archive(pin), pin)


def _python(pin: Pin) -> bytes:
    """The simple index states each file's hash. A wheel is laid out as the code is imported."""
    config = user_path("XDG_CONFIG_HOME", "~/.config") / "pip/pip.conf"
    files = (user_path("PIP_CONFIG_FILE", str(config)), Path("/etc/pip.conf"))
    index = _registry(
        "PIP_INDEX_URL",
        *map(os.environ.get, ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL")),
        *(ini_sections(_read(file)).get("global", {}).get("index-url") for file in files),
    )
    page = f"{index}/{pin.normal_name}/"
    links = re.findall(r"""href=["']([^"']+)""", _get(page).decode(errors="replace"))
    offered = [urldefrag(urljoin(page, html.unescape(link))) for link in links]
    urls = [url for url, hashed in offered if hashed.removeprefix("sha256=") in pin.hashes]
    if not urls:
        raise UserError(f"The registry has no file of {pin.label} with a hash in {pin.lock}.")
    return _get(min(urls, key=lambda url: (not url.endswith("-any.whl"), ".whl" not in url)))


def _npm(pin: Pin) -> bytes:
    text = _read(user_path("NPM_CONFIG_USERCONFIG", "~/.npmrc")).decode(errors="replace")
    settings = dict(re.findall(r"(?m)^\s*([^\s=;#]+)\s*=\s*(\S+)", os.path.expandvars(text)))
    variable = "NPM_CONFIG_REGISTRY"
    scope, _, name = pin.name.rpartition("/")
    registry = _registry(
        variable,
        settings.get(f"{scope}:registry"),
        os.environ.get(variable),
        os.environ.get(variable.lower()),
        settings.get("registry"),
    )
    token = settings.get(f"//{registry.partition('//')[2]}/:_authToken")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return _get(f"{registry}/{pin.name}/-/{name}-{pin.version}.tgz", headers)


def _go(pin: Pin) -> bytes:
    """Only from a proxy: `direct` would contact the host that the module's path names."""
    file = user_path("GOENV", f"{user_path('XDG_CONFIG_HOME', '~/.config')}/go/env")
    settings = dict(re.findall(r"(?m)^(\w+)=(.*)", _read(file).decode(errors="replace")))
    settings |= {name: value for name, value in os.environ.items() if value}
    private = (settings.get("GONOPROXY") or settings.get("GOPRIVATE", "")).split(",")
    if any(fnmatch(f"{pin.name}/", f"{pattern}/*") for pattern in private):
        raise UserError(f"{pin.name} is private, so no proxy is asked for it.")
    first = re.split("[,|]", settings.get("GOPROXY", ""))[0]
    proxy = _registry("GOPROXY", first)
    return _get(f"{proxy}/{go_escaped(pin.name)}/@v/{go_escaped(pin.version)}.zip")


def _cargo(pin: Pin) -> bytes:
    config = toml_table(_read(user_path("CARGO_HOME", "~/.cargo") / "config.toml"))
    sources = table_at(config, "source")
    used = text_at(sources.get("crates-io"), "replace-with") or "crates-io"
    index = text_at(sources.get(used), "registry") or text_at(
        table_at(config, "registries").get(used), "index"
    )
    where = "a sparse registry in place of crates-io in Cargo's config.toml"
    index = _registry(where, index.removeprefix("sparse+"))
    template = text_at(json_object(_get(f"{index}/config.json")), "dl")
    if "{" not in template:
        template += "/{crate}/{version}/download"
    name = pin.name
    prefix = {1: "1", 2: "2", 3: f"3/{name[0]}"}.get(len(name), f"{name[:2]}/{name[2:4]}")
    markers = {"crate": name, "version": pin.version, "sha256-checksum": pin.hashes[0]}
    markers |= {"prefix": prefix, "lowerprefix": prefix.lower()}
    return _get(re.sub(r"\{([\w-]+)\}", lambda marker: markers.get(marker[1], ""), template))


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _registry(setting: str, *urls: str | None) -> str:
    """The first of `urls` that is set. Without one, the error names `setting`."""
    url = next(filter(None, urls), "")
    if not url.startswith(("http://", "https://")):
        raise UserError(f"It is not installed, and no registry is set. The user can set {setting}.")
    return url.rstrip("/")


def _get(url: str, headers: dict[str, str] | None = None) -> bytes:
    """Errors leave the address out, since it may hold a password."""
    try:
        with client_for(url, headers or {}) as client:
            request = client.build_request("GET", url, timeout=_SECONDS / 2)
            for _ in range(_MOST_REDIRECTS):
                response = client.send(request, stream=True)
                following = response.next_request
                if not following or _server(following.url) != _server(request.url):
                    break
                request = following
            else:
                raise UserError("The registry redirects too often.")
            if response.status_code != httpx.codes.OK:
                raise UserError(f"The registry answered with status {response.status_code}.")
            return _body(response)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise UserError(f"The registry could not be reached ({type(error).__name__}).") from None


def _server(url: httpx.URL) -> tuple[str, bytes]:
    return url.scheme, url.netloc


def _body(response: httpx.Response) -> bytes:
    body, deadline = bytearray(), time.monotonic() + _SECONDS
    for part in response.iter_bytes():
        body += part
        if len(body) > LARGEST_ARCHIVE:
            raise TooLarge
        if time.monotonic() > deadline:
            raise UserError("The registry is too slow.")
    return bytes(body)
