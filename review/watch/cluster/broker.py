"""What the watch and its workers keep in Redis.

Invariant: all of it is JSON, none of it is a token or a setting, and all of it expires. Redis may
be emptied at any time: the queue itself is in the watch's history.
"""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from ....agent.redact import keep_secret, redact
from ....indexer.base.errors import UserError
from ....indexer.base.json_text import from_json, to_json
from ....indexer.git.address import without_login

try:
    import redis
    from celery import Celery
    from kombu.exceptions import OperationalError
except ImportError:
    raise UserError("A cluster needs Celery: pip install 'revgraph[cluster]'.") from None

Value = TypeVar("Value")

TASK = "revgraph.judge"
HEARTBEAT = 2  # seconds between a worker's signs of life
HEARTBEAT_TIMEOUT = 15  # seconds after which a worker counts as gone
KEPT = 7 * 86400  # seconds for which a result waits for a watch that is down
_SOCKET_TIMEOUT = 10
# Celery obeys these variables before its settings, and they are meant for another app.
_OVERRIDING = ("BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND", "CONFIG_MODULE", "LOADER")
# Celery and redis-py read only this form alike. In any other, a password may pass for a host.
_URL = re.compile(r"rediss?://(?:[^/?#;]*@)?[^/?#;@]+(?:/\d*)?(?:\?(?:ssl_\w+=[^&#;@]+&?)+)?")
_MALFORMED = (
    "`cluster.broker` must look like redis://:PASSWORD@host:6379/0, with no options but ssl_ ones. "
    "Percent-encode any / ? # or ; in the password."
)


class Unreadable(UserError):
    """Something in Redis is not what this release writes."""


class WorkerHeartbeat(Struct, frozen=True):
    name: str  # the same after a restart, as its cache is
    inbox: str  # its Celery queue, which is new with each start
    slots: int  # 0 while it is shutting down


class Broker:
    def __init__(self, url: str) -> None:
        if not _URL.fullmatch(url):
            raise UserError(_MALFORMED)
        self._shown = without_login(url).partition("?")[0]
        waits = {"socket_timeout": _SOCKET_TIMEOUT, "socket_connect_timeout": _SOCKET_TIMEOUT}
        try:
            keep_secret(unquote(urlsplit(url).password or ""))
            self._redis: Any = redis.Redis.from_url(url, **waits)
            self._redis.connection_pool.make_connection()  # It checks the options, offline.
        except (ValueError, TypeError, redis.RedisError):
            raise UserError(_MALFORMED) from None
        for name in _OVERRIDING:
            os.environ.pop(f"CELERY_{name}", None)
        # Its Django fixup would load the project that DJANGO_SETTINGS_MODULE names.
        self.celery = Celery("revgraph", set_as_current=False, fixups=[])
        self.celery.conf.update(
            broker_read_url=url,
            broker_write_url=url,
            # Left to itself, Celery would not check the server's certificate.
            broker_use_ssl=url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
            broker_transport_options=waits,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_publish_retry=False,
            worker_enable_remote_control=False,
            worker_prefetch_multiplier=1,
            worker_redirect_stdouts=False,
        )

    def close(self) -> None:
        self.celery.close()
        self._redis.close()

    def get(self, key: str, shape: type[Value]) -> Value | None:
        with self._explained():
            data = self._redis.get(f"revgraph:{key}")
        return data and decoded(data, shape)

    def put(self, key: str, value: object, seconds: int = KEPT, if_new: bool = False) -> bool:
        with self._explained():
            return bool(self._redis.set(f"revgraph:{key}", to_json(value), seconds, nx=if_new))

    def drop(self, *keys: str) -> None:
        with self._explained():
            self._redis.delete(*(f"revgraph:{key}" for key in keys))

    def workers(self) -> list[WorkerHeartbeat]:
        with self._explained():
            keys = list(self._redis.scan_iter("revgraph:worker *", count=1000))
            found = self._redis.mget(keys) if keys else []
        return [decoded(data, WorkerHeartbeat) for data in found if data]

    def send(self, inbox: str, ticket: str, task: object) -> None:
        with self._explained():
            arguments = [ticket, to_json(task)]
            self.celery.send_task(TASK, arguments, queue=inbox, argsrepr="", ignore_result=True)
            # These are Celery's, and would outlive a worker that is killed.
            for key in (inbox, f"_kombu.binding.{inbox}"):
                self._redis.expire(key, KEPT)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, OperationalError, OSError) as error:
            raise UserError(
                f"Redis at {self._shown} cannot be used: {redact(str(error)).rstrip('.')}. "
                "Check `cluster.broker`."
            ) from None


def decoded(data: bytes | str, shape: type[Value]) -> Value:
    try:
        return from_json(data, shape)
    except ValueError as error:
        raise Unreadable(
            f"A message in the broker cannot be read ({error}). "
            "Run the same release of revgraph on the watch and on every worker."
        ) from None
