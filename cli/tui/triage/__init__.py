"""Triage on a full screen."""
