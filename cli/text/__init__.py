"""Results as styled lines, which the commands print and the app draws."""
