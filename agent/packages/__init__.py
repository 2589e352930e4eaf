"""The source of the dependencies that a project pins. Nothing of a package is ever run."""
