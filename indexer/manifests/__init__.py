"""Manifests as values: a pure function of their bytes. One that cannot be read says nothing."""
