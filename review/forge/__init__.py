"""Forges: the servers that hold pull requests. Everything that comes from one is untrusted data.

To add a forge, write a package with a `ForgeServer` and a `Forge`, and list it in `registry.py`.
"""
