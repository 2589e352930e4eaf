"""The settings of Spring's `application.properties` and of Laravel's `config/`, and their reads."""

import re
from collections.abc import Iterator

from ..bindings.expressions import HOLE, Expression
from ..bindings.key_files import keys_in
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.names import HAS_DEFAULT, LIBRARY_DEFAULT, strings
from ..bindings.rules import ConsumesInFiles, ConsumesWith, ProvidesInFiles
from ..source import source_lines


class _SettingKind(KeyKind):
    is_recognisable = True

    def written_in(self, line: str) -> list[str]:
        return re.findall(r"""["']([\w-]+(?:\.[\w-]+)+)["']""", line)


SETTING = _SettingKind("config", "setting", has_many=True)

_PLACEHOLDER = re.compile(r"\$\{([\w.-]+)(:)?")
_SPRING = "org.springframework"
_SPRINGS_FILES = r"(^|/)(application|bootstrap)[\w-]*\.(properties|ya?ml)$"
_SPRINGS_OWN = ("spring.", "server.", "management.", "logging.")
# Laravel adds its own defaults to these files.
_LARAVELS_OWN = re.compile(
    r"(broadcasting|cache|cors|database|filesystems|hashing|logging|mail|queue|session|view)\."
    r"|auth\.(defaults|guards|providers|password)"
    r"|app\.(name|env|debug|url|asset_url|timezone|\w*locale|key|cipher|maintenance|providers)"
)


def _properties(top: Expression) -> Iterator[Provider]:
    return (Provider(SETTING, word.text, word.at) for word in keys_in(top))


def _spring_use(key: str, at: Expression, has_default: bool) -> Consumer:
    exemption = LIBRARY_DEFAULT if key.startswith(_SPRINGS_OWN) else None
    return Consumer(SETTING, key, at, exemption=HAS_DEFAULT if has_default else exemption)


def _placeholders(annotation: Expression) -> Iterator[Consumer]:
    for word in strings(*annotation.arguments, *annotation.keywords.values()):
        for key, default in _PLACEHOLDER.findall(word.text):
            yield _spring_use(key, word.at, bool(default))


def _in_properties(top: Expression) -> Iterator[Consumer]:
    for line, text in enumerate(source_lines(top.file), 1):
        for key, default in () if text.lstrip().startswith("#") else _PLACEHOLDER.findall(text):
            yield _spring_use(key, top.on_line(line), bool(default))


def _property(call: Expression) -> Iterator[Consumer]:
    for word in strings(call.argument(0)):
        yield _spring_use(word.text, word.at, call.name == "getProperty" and bool(call.argument(1)))


def _config_file(top: Expression) -> Iterator[Provider]:
    stem = top.file.path.rpartition("/")[2].removesuffix(".php")
    return (Provider(SETTING, f"{stem}.{word.text}", word.at) for word in keys_in(top))


def _config(call: Expression) -> Iterator[Consumer]:
    for key in call.argument(0).texts if call.is_call else ():
        exemption = LIBRARY_DEFAULT if _LARAVELS_OWN.match(key) else None
        if key != HOLE:
            yield Consumer(
                SETTING, key, call, exemption=HAS_DEFAULT if call.argument(1) else exemption
            )


RULES = (
    ProvidesInFiles(SETTING, _SPRINGS_FILES, _properties),
    ConsumesInFiles(SETTING, _SPRINGS_FILES, _in_properties),
    ConsumesWith(SETTING, f"{_SPRING}.beans.factory.annotation.Value", _placeholders),
    ConsumesWith(SETTING, f"{_SPRING}.scheduling.annotation.Scheduled", _placeholders),
    ConsumesWith(SETTING, f"{_SPRING}.core.env.Environment.get{{,Required}}Property", _property),
    ProvidesInFiles(SETTING, r"(^|/)[cC]onfig/[\w-]+\.php$", _config_file),
    ConsumesWith(SETTING, "config config.get {,Illuminate.Support.Facades.}Config.get", _config),
)
