"""A review from a CI job. What differs between forges is in their `CiRunner`."""
