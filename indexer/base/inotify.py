"""Linux's reports of changes in folders.

Invariant: the kernel queues a report before the call that made the change returns, so `reports`
has every change up to that moment. Libraries for this read the queue in a thread, and so lag.
"""

import ctypes
import errno
import os
import struct
from typing import NamedTuple

# From <sys/inotify.h>.
_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVED_FROM, _MOVED_TO = 0x2, 0x4, 0x8, 0x40, 0x80
_CREATE, _DELETE, _DELETE_SELF, _MOVE_SELF = 0x100, 0x200, 0x400, 0x800
_UNMOUNT, _Q_OVERFLOW, _IGNORED, _ISDIR = 0x2000, 0x4000, 0x8000, 0x40000000
_OF_ENTRIES = _MODIFY | _ATTRIB | _CLOSE_WRITE | _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE
_ANY_CHANGE = _OF_ENTRIES | _DELETE_SELF | _MOVE_SELF
# Of a folder, or reports were lost, or a watch has ended.
_OF_FOLDERS = _ISDIR | _DELETE_SELF | _MOVE_SELF | _Q_OVERFLOW | _UNMOUNT | _IGNORED
_HEADER = struct.Struct("iIII")
# From <linux/magic.h>: ext4, XFS, Btrfs, tmpfs, overlayfs, F2FS, bcachefs; and ZFS. On other file
# systems, such as NFS or a virtual machine's shared folder, files can change without a report.
_LOCAL = (0xEF53, 0x58465342, 0x9123683E, 0x01021994, 0x794C7630, 0xF2F52010, 0xCA451A4E)
_LOCAL += (0x2FC12FC1,)
_SHARE_OF_WATCHES = 4  # We take one in so many. The user's editor needs them too.


class Report(NamedTuple):
    name: bytes
    is_of_folders: bool  # there may now be a folder that is not watched


class Inotify:
    """Raises OSError where it cannot promise its invariant."""

    def __init__(self) -> None:
        with open("/proc/sys/fs/inotify/max_user_watches", "rb") as limit:
            self._most = int(limit.read()) // _SHARE_OF_WATCHES
        self._libc = ctypes.CDLL(None, use_errno=True)
        descriptor = _checked(self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))
        self._queue = open(descriptor, "rb", buffering=0)  # noqa: SIM115 (closed by `close`)

    def watch(self, folder: bytes) -> None:
        """Its own entries, and not what is below them. Watching it twice does no harm."""
        facts = (ctypes.c_ulong * 32)()  # a `struct statfs`, which starts with the type
        _checked(self._libc.statfs(folder, facts))
        if facts[0] not in _LOCAL:
            raise OSError(errno.ENOTSUP, "not a local file system")
        number = self._libc.inotify_add_watch(self._queue.fileno(), folder, _ANY_CHANGE)
        if _checked(number) > self._most:
            raise OSError(errno.ENOSPC, "too many folders")

    def reports(self) -> list[Report]:
        """Those since the last call."""
        data, at, found = self._queue.readall() or b"", 0, []
        while at < len(data):
            _, mask, _, size = _HEADER.unpack_from(data, at)
            at += _HEADER.size + size
            found.append(Report(data[at - size : at].rstrip(b"\0"), bool(mask & _OF_FOLDERS)))
        return found

    def close(self) -> None:
        self._queue.close()


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
