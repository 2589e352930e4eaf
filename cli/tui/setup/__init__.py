"""The guided set-up: a screen, and a widget for each step."""
