"""The second stage: models read the change, and code checks what they say. See `reviewer.py`."""
