"""Every section of the config. A key that none of them declares is an error.

Every command imports these modules when a config file has changed, so they must import quickly.
"""

from msgspec import Struct


def sections() -> list[type[Struct]]:
    from ..agent.settings import ModelSettings
    from ..graph.links.settings import LinkSettings
    from ..graph.store.settings import StoreSettings
    from ..review.lessons.settings import LearningSettings
    from ..review.publish.settings import PublishSettings
    from ..review.reporting.webhook import WebhookSettings
    from ..review.settings import ReviewSettings
    from ..review.watch.settings import WatchSettings

    return [  # in the order of the file that `init` writes
        ModelSettings,
        ReviewSettings,
        PublishSettings,
        StoreSettings,
        LinkSettings,
        WatchSettings,
        LearningSettings,
        WebhookSettings,
    ]
