"""Signs that an untracked file which looks like source holds credentials instead.

The signs only ever keep a file back. That a file is source at all is decided in `untracked.py`.
"""

import re
from posixpath import basename

_FOLDER = re.compile(r"(?i)(^|/)[._]?(secrets?|credentials?|creds|private|backups?|dumps?)(/|$)")
_PRIVATE_WORDS = {
    *("secret", "secrets", "credential", "credentials", "creds", "password", "passwords"),
    *("passwd", "env", "setenv", "local"),
}
_SETTINGS_WORDS = _PRIVATE_WORDS | {
    *("config", "conf", "configuration", "settings", "vars", "prod", "production", "staging"),
    *("dev", "development", "private", "key", "keys", "token", "tokens", "auth", "api", "app"),
    *("db", "database", "my", "wp", "aws"),
}
_COPY_WORDS = {"backup", "dump", "export"}

_DEFINITION = re.compile(
    rb"(?m)^[ \t]*(?:[a-z]+[ \t]+){0,3}(?:def|class|func|fn|fun|function|interface|struct|enum)\b"
    rb"|\)[ \t]*=>"
)
_CREDENTIAL = re.compile(
    rb"""(?imx)
      (?: pass(?:word|wd|phrase)? | pwd | secret | token | salt | dsn | credentials?
        | (?:api|access|secret|private|auth|app|license)[_-]?key | [a-z]_key )
      (?: ["']? \]? [ \t]* (?: : [ \t]* \w+ [ \t]* = | =>? | :=? ) [ \t]*
        | ["'] [ \t]* , [ \t]* | [ ] )
      ["'] [^"'\s$<{] [^"'\n]{3,} ["']
    | ^ [ \t-]* (?:export[ ]|ENV[ ]|set[ ])? \w{0,40}
      (?: pass(?:word|wd)? | secret | token | _key ) (?: = | :[ ] ) [^\s"'$<{(] [^\s(]{3,} \r?$
    | :// [^\s/:@]{1,80} : [^\s/@$<{]{3,80} @
    | -----BEGIN [A-Z ]{0,30} PRIVATE[ ]KEY"""
)


def is_private_folder(folder: str) -> bool:
    return bool(_FOLDER.search(folder))


def is_named_as_private(path: str) -> bool:
    """Its whole name says so, as in `secrets.py` or `local_settings.py`."""
    words = _words(path)
    is_wordpress = words == {"wp", "config"}
    return is_wordpress or (words <= _SETTINGS_WORDS and bool(words & _PRIVATE_WORDS))


def is_named_as_settings(path: str) -> bool:
    return _words(path) <= _SETTINGS_WORDS


def is_named_as_a_copy(path: str) -> bool:
    """A part of its name suggests a dump of data, or a private note."""
    return bool(_words(path) & (_COPY_WORDS | _PRIVATE_WORDS | {"private"}))


def defines_code(content: bytes) -> bool:
    """Whether it defines a function or a type, which a mere list of values does not."""
    return bool(_DEFINITION.search(content))


def holds_credential(content: bytes) -> bool:
    """Whether it gives a literal value to a name such as `password` or `api_key`."""
    return bool(_CREDENTIAL.search(content))


def _words(path: str) -> set[str]:
    stem = basename(path).rsplit(".", 1)[0]
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+", stem)}
