"""From a change to checked findings, coverage and a score. This layer knows no terminal."""
