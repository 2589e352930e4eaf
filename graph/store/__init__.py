"""The facts of every blob in LMDB, and the snapshots that say which blobs a commit holds."""
