"""Where a remote repository is.

Invariant: a password typed into a URL is split off here, and `Address.url` never holds one.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from .hosting import hosting

_URL = r"(?i)(https?|ssh|git|file|git\+ssh|ssh\+git)://(?:([^/]*)@)?([^/@]*)(/.*)?"
_SCP = r"(?:([^/@:]+)@)?([\w.][\w.-]+|\[[^/]+\]):(?!:|//)(.+)"
_DEFAULT_PORTS = {"http": ":80", "https": ":443", "ssh": ":22"}


class Login(NamedTuple):
    user: str
    password: str

    def __repr__(self) -> str:
        return "Login(...)"


class Address(NamedTuple):
    url: str
    scheme: str
    host: str  # lower case, with the port unless that is the default
    path: str  # without `.git`
    login: Login | None = None

    @property
    def server(self) -> str:
        return f"{self.scheme}://{self.host}"

    @property
    def identity(self) -> str:
        """The same for each way to reach one repository."""
        path = self.path.lower() if hosting().ignores_case(self.host) else self.path
        return f"{self.host}/{path}"

    @property
    def name(self) -> str:
        """As its forge names it. Otherwise owner/repo, or the last part of a local path."""
        parts = self.path.split("/")
        if self.scheme == "file":
            return parts[-1]
        return hosting().repository_name(self.host, self.path) or "/".join(parts[-2:])


def parse_url(text: str) -> Address | None:
    if re.search(r"[\0-\x1f]", text):
        return None
    login = None
    if found := re.fullmatch(_URL, text):
        scheme, user, host, path = found.groups("")
        scheme = "ssh" if "+" in scheme else scheme.lower()
        if scheme in ("http", "https"):
            path = re.split("[?#]", path)[0]
            if user:  # A lone name may be a token, so it is kept out of the URL too.
                name, _, password = user.partition(":")
                user, login = "", Login(unquote(name), unquote(password))
        user = user.partition(":")[0]
        url = f"{scheme}://{user and user + '@'}{host}{path.rstrip('/')}"
    elif found := re.fullmatch(_SCP, text):
        url, scheme, host, path = text, "ssh", found[2], found[3]
    else:
        return None
    if host.startswith("-") or url.startswith("-"):
        return None
    host = host.lower().removesuffix(_DEFAULT_PORTS.get(scheme, ""))
    path = unquote(path).strip("/").removesuffix(".git").rstrip("/")
    return Address(url, scheme, host, path, login)


def parse_remote(text: str) -> Address | None:
    """A git URL, or a forge's short name for a repository, such as `owner/repo`."""
    return parse_url(hosting().expand(text) or text)


def without_login(text: str) -> str:
    """Text that may hold a URL, fit to be shown."""
    return re.sub(r"(?<=://)[^/\s]*@|(?<![^/\s@]):*+[^/\s:@]++:[^/\s@]++@", "", text)
