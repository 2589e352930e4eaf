"""Providers that are an HTTP API. revgraph runs the tool loop."""
