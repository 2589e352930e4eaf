"""Every section of the config. A key that none of them declares is an error.

Any command imports these modules when a config file exists, so each must be light.
"""

from msgspec import Struct


def sections() -> list[type[Struct]]:
    from ..graph.store.settings import StoreSettings

    return [StoreSettings]
