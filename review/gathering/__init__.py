"""The first stage: what is known before a model is asked. Start at `gather`."""
