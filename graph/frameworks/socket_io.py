"""Socket.IO, whose events go from a client to the server, or from the server to its clients."""

from ..bindings.events import outside_listener
from ..bindings.model import KeyKind
from ..bindings.rules import Alias, Consumes, Provides, always, argument, decorated

MESSAGE = KeyKind("event", "Socket.IO event", shared=True, has_many=True)

_SERVER, _CLIENT = "socket.io.Server", "socket.io-client.io"
_TO_SERVER, _TO_CLIENT = always("server"), always("client")
_NAME = argument(0, "event")

# A server, its rooms, and the socket that a listener of `connection` gets.
_SERVER_SIDE = f"socket.io {_SERVER}.{{of,to,in,except,broadcast,sockets,on.0}} socket.io.Socket"

RULES = (
    Alias(f"{_SERVER_SIDE} {_SERVER}.Server {_SERVER}.Socket", _SERVER),
    Alias(f"socket.io-client {_CLIENT}.{{io,connect,Socket}}", _CLIENT),
    Provides(MESSAGE, f"{_SERVER}.on", key=_NAME, method=_TO_SERVER, target=argument(1)),
    Provides(MESSAGE, f"{_CLIENT}.on", key=_NAME, method=_TO_CLIENT, target=argument(1)),
    Provides(
        MESSAGE,
        "@nestjs/websockets.SubscribeMessage",
        key=_NAME,
        method=_TO_SERVER,
        target=decorated,
    ),
    Consumes(MESSAGE, f"{_CLIENT}.emit", key=_NAME, method=_TO_SERVER, exemption=outside_listener),
    Consumes(MESSAGE, f"{_SERVER}.emit", key=_NAME, method=_TO_CLIENT, exemption=outside_listener),
)
