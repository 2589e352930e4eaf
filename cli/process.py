"""Settings that each of our Python processes starts with."""

import gc
import io
import signal
import sys


def prepare_process() -> None:
    # Imports and facts make many objects and few cycles: collecting early only costs time.
    gc.set_threshold(100_000, 20, 20)
    # httpx would load rich and pygments for its own command line, and does without if told so.
    sys.modules["httpx._main"] = None  # pyright: ignore[reportArgumentType]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Unwind as for Ctrl-C, so that child processes end too. A signal that nohup ignores stays so.
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
