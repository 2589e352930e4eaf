"""The measurements behind the figures in the README and the docs. See docs/benchmarks.md."""
