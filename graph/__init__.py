"""The store, snapshots, name resolution and queries. This layer knows no model or forge."""
