"""Settings with their sources, in the room that a pane has."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from ....indexer.base.folders import config_home
from ....review.preview import EffectiveSetting
from ...i18n import _
from ...text.rules import setting_lines
from ..widgets.lines import heading
from ..widgets.panes import Line


def settings_lines(settings: list[EffectiveSetting], note: str = "") -> Iterator[Line]:
    """Those that are set come first. The user's files are named from their folder."""
    folder = f"{config_home()}{os.sep}"
    named = (replace(each, source=each.source.removeprefix(folder)) for each in settings)
    yield from heading(_("Settings"), note)
    yield from setting_lines(sorted(named, key=lambda each: each.source == "default"))
