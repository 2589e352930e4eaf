"""A person or a model decides on each finding of a stored run, and on what becomes of the rest."""
