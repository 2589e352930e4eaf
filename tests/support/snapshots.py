"""A clone, its mirror and its store."""

import shutil

from revgraph.graph.store.snapshot import Snapshot
from revgraph.graph.store.store import Store
from revgraph.indexer.base.config import Config
from revgraph.indexer.git.repository import Repository
from support.repos import make_repo


class Project:
    def __init__(self, folder, files):
        self.git = make_repo(folder, files)
        self.repository = Repository.open(str(self.git.path))
        self.home = self.repository.folder / "graph"
        self.events = []

    def __enter__(self):
        self.repository.__enter__()
        return self

    def __exit__(self, *error):
        self.repository.__exit__(*error)

    def snapshot(self, ref=None, flags=None):
        config = Config().with_flags(flags or {})
        return Snapshot(self.repository, self.repository.revision(ref), config, self.events.append)

    def store(self):
        return Store(self.home)

    def data_file(self):
        [file] = self.home.glob("*/data.mdb")
        return file

    def delete_store(self):
        shutil.rmtree(self.home)


def answers(snapshot, names):
    """All that a snapshot can say about these names."""
    return (
        [(name, snapshot.defining(name), snapshot.mentioning(name)) for name in names],
        [(path, snapshot.blob(path), snapshot.facts(path)) for path in snapshot.paths],
    )
