"""What the screens are built from: panes, dialogs, key help and background threads."""
