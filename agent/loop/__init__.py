"""The conversation with a model: the tool loop, and the validation of its answer."""
