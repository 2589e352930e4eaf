"""The record of every run and of what people decided about its findings. It is never rebuilt."""
